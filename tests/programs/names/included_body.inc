for (unsigned long i = 0; i < 200000000; ++i) sum += i;
