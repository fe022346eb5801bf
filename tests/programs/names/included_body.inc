for (unsigned long i = 0; i < 40000000; ++i) sum += i;
