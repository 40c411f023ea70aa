// Runs Assay from a program: client PROBLEM_OR_FILE SIZE
#include <assay/api/run.hpp>

#include <cstdlib>
#include <iostream>

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: client PROBLEM_OR_FILE SIZE\n";
    return 2;
  }
  assay::BenchJob job;
  job.targets = {
      {.name = argv[1], .dims = {assay::one_shape({std::strtoul(argv[2], nullptr, 10)})}}};
  job.sampling.rounds = 20;

  assay::Context context;
  context.observer.message = [](const std::string& text) { std::cerr << text << '\n'; };

  const assay::Outcome outcome = assay::run(job, context);
  std::cout << outcome.text;  // outcome.record has the same as JSON.
  if (outcome.verdict != assay::Verdict::done) {
    std::cerr << outcome.message << '\n';
    return 1;
  }
  return 0;
}
