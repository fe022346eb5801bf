//! Counts primes in two ways. Try `cargo profrt run`, then `profrt-report --region sieve`.

fn is_prime(number: usize) -> bool {
    (2..).take_while(|divisor| divisor * divisor <= number).all(|divisor| number % divisor != 0)
}

fn count_by_division(limit: usize) -> usize {
    (2..limit).filter(|&number| is_prime(number)).count()
}

fn count_by_sieve(limit: usize) -> usize {
    let mut composite = vec![false; limit];
    let mut count = 0;
    for number in 2..limit {
        if !composite[number] {
            count += 1;
            (number * number..limit).step_by(number).for_each(|multiple| composite[multiple] = true);
        }
    }
    count
}

fn main() {
    let by_division = profrt::region("division", || count_by_division(2_000_000));
    let by_sieve = profrt::region("sieve", || count_by_sieve(20_000_000));
    println!("{by_division} primes below 2 million, {by_sieve} below 20 million");
}
