// Tries random tours of some cities. It is slow on purpose: docs/guide-c-and-cpp.md finds the mistake and fixes it.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numeric>
#include <random>
#include <vector>

struct City {
  double x;
  double y;
};

double leg_length(std::vector<City> cities, int from, int to) {
  return std::hypot(cities[from].x - cities[to].x, cities[from].y - cities[to].y);
}

double tour_length(const std::vector<City>& cities, const std::vector<int>& tour) {
  double length = 0;
  for (std::size_t stop = 0; stop < tour.size(); ++stop) {
    length += leg_length(cities, tour[stop], tour[(stop + 1) % tour.size()]);
  }
  return length;
}

int main() {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> position(0, 100);
  std::vector<City> cities(2000);
  for (City& city : cities) city = {position(random), position(random)};

  std::vector<int> tour(cities.size());
  std::iota(tour.begin(), tour.end(), 0);
  double shortest = tour_length(cities, tour);
  for (int attempt = 0; attempt < 2000; ++attempt) {
    std::shuffle(tour.begin(), tour.end(), random);
    shortest = std::min(shortest, tour_length(cities, tour));
  }
  std::printf("The shortest tour is %.0f km long.\n", shortest);
}
