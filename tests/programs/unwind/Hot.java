/** Interpreted and compiled frames in turn, and a loop that is compiled while it runs and so has no way out. */
public class Hot {
  static int fibonacci(int n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
  }

  public static void main(String[] words) {
    double sum = fibonacci(39);
    for (long i = 1; i < 300_000_000L; i++) {
      if ((i & 1023) == 0) sum += Math.sin(i * i % 7);
    }
    System.out.println(sum);
  }
}
