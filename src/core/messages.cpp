#include "core/messages.h"

#include <utility>

#include "core/gpu_errors.h"

namespace vs {

void validate(const CurveJob& job) {
  check_offsets(job.a);
  check_offsets(job.b);
  uint64_t pairs = 0;
  if (job.is_matrix() ? __builtin_mul_overflow(job.a.size(), job.b.size(), &pairs)
                      : job.a.size() != job.b.size()) {
    throw malformed_message("The sizes of the job's sides do not fit its pairing.");
  }
}

Greeting refusal(const ServiceSettings& settings, std::string problem) {
  Device none;
  none.problem = std::move(problem);
  return {settings, none, {none}};
}

}  // namespace vs
