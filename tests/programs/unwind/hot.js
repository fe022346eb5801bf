// JIT-compiled functions, built-ins that call back, and regular expressions compiled to machine code.

const fibonacci = (n) => (n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2));

for (let round = 0; round < 3; ++round) {
  const words = Array.from({ length: 50000 }, (_, i) => `word${(i * 7919) % 10007}`);
  words.sort((one, other) => one.length - other.length || (one < other ? -1 : 1));
  JSON.parse(JSON.stringify(words).replace(/d(\d+)5/g, (_, digits) => digits));
  fibonacci(33);
}
