module primes;

struct Sieve(T)
{
    T limit;

    pragma(inline, false) T count() const
    {
        T found;
        foreach (n; 2 .. limit)
        {
            T d = 2;
            while (d * d <= n && n % d != 0)
                ++d;
            found += d * d > n;
        }
        return found;
    }
}

int main()
{
    return Sieve!uint(700_000).count() == 0;
}
