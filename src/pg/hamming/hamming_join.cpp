#include "pg/hamming/hamming_join.h"

#include <algorithm>
#include <cstring>

#include "core/buffer.h"
#include "core/concatenate.h"
#include "core/error.h"
#include "core/hamming/ratio_test.h"
#include "pg/hamming/descriptor_reader.h"
#include "pg/hamming/widening.h"
#include "pg/join/conversion.h"

namespace vs::pg {
namespace {

// What the descriptors of both sides have alike.
struct DescriptorFormat {
  const char* function;
  Oid type;
  bool is_widened;                    // from int or smallint
  std::optional<uint64_t> bits{};     // those of the first
  std::optional<bool> is_negative{};  // likewise, if they are widened

  [[nodiscard]] uint32_t words_each() const { return std::max<uint32_t>(1, (bits.value_or(0) + 63) / 64); }
};

class DescriptorBatch final : public ValueBatch {
 public:
  DescriptorBatch(DescriptorFormat& format, Budget& budget) : format_(format), words_(budget) {}

  bool add(Datum value, InterruptCheck& interrupts) override {
    const DescriptorReader descriptor(value, format_.type, format_.function);
    if (!format_.bits) format_.bits = descriptor.bits();
    descriptor.expect_bits(*format_.bits, "earlier rows have");
    if (format_.is_widened) check_sign(DatumGetInt64(value) < 0);
    const size_t first = words_.size();
    words_.resize(first + format_.words_each());
    words_.back() = 0;
    std::memcpy(&words_[first], descriptor.bytes().data(), descriptor.bytes().size());
    interrupts.spend(format_.words_each());
    return true;
  }

  void add_all(std::span<const JoinValues> pieces, const Call& call) override {
    concatenate(words_, pieces.size(), call,
                [&](size_t i) { return std::get<Descriptors>(pieces[i]).words; });
  }

  void truncate(uint64_t count) override { words_.resize(count * format_.words_each()); }

  [[nodiscard]] JoinValues view() const override { return Descriptors{words_, format_.words_each()}; }

  [[nodiscard]] size_t working_bytes() const override { return 2 * words_.size() * sizeof(uint64_t); }

 private:
  void check_sign(bool is_negative) {
    if (!format_.is_negative) format_.is_negative = is_negative;
    if (is_negative != format_.is_negative) warn_of_widening(format_.function);
  }

  DescriptorFormat& format_;
  Buffer<uint64_t> words_;
};

class HammingKind final : public JoinKind {
 public:
  HammingKind(const DescriptorFormat& format, std::optional<double> ratio) : format_(format), ratio_(ratio) {}

  std::unique_ptr<ValueBatch> make_batch(Budget& budget) override {
    return std::make_unique<DescriptorBatch>(format_, budget);
  }

  [[nodiscard]] const char* hint_for_unlike_values() const override {
    return "Give both sides as bits: hash::bit(64) for a bigint, and ('x' || encode(bytes, 'hex'))::varbit "
           "for a bytea.";
  }

  [[nodiscard]] JoinMeasure measure() const override { return Hamming{}; }

  std::unique_ptr<JoinRun> open(Engine& engine, const JoinJob& job, const Call& call) override {
    return ratio_ ? open_with_ratio_test(engine, job, *ratio_, call) : engine.open(job, call);
  }

 private:
  DescriptorFormat format_;
  const std::optional<double> ratio_;
};

std::optional<double> read_ratio(const Arguments& args, int i) {
  if (args.is_null(i)) return std::nullopt;
  const double ratio = args.float8(i, "ratio");
  if (ratio > 0 && ratio <= 1) return ratio;
  throw Error(Cause::kInvalidParameter, concat("ratio is out of range in ", args.function()),
              concat("It is ", ratio, "."), "Give a ratio above 0 and at most 1, such as 0.75.");
}

std::unique_ptr<JoinKind> make_hamming_join(const Arguments& args, int first_option, Oid value_type,
                                            JoinRequest& request) {
  const Oid type = type_as_read(value_type);
  if (!is_descriptor_type(type)) {
    refuse_value_type(
        args, value_type,
        "bytea, bit varying, an integer or numeric. For text in hex digits use decode(..., 'hex')");
  }
  const std::optional<double> ratio = read_ratio(args, first_option);
  request.cross_check = args.boolean(first_option + 1, "cross_check");
  const bool is_best_only = ratio || request.cross_check;
  if (is_best_only && request.k.value_or(1) != 1) {
    throw Error(Cause::kInvalidParameter,
                concat(ratio ? "ratio" : "cross_check", " needs k = 1 in ", args.function()),
                concat("It judges the best match, and k is ", request.k.value_or(1), "."), "Leave k out.");
  }
  if (is_best_only || (!request.k && !request.max_distance)) request.k = 1;
  return std::make_unique<HammingKind>(DescriptorFormat{args.function(), type, request.has_narrow_integers},
                                       ratio);
}

}  // namespace

std::unique_ptr<JoinKind> make_hamming_kind(const char* function, Oid type) {
  return std::make_unique<HammingKind>(DescriptorFormat{function, type, false}, std::nullopt);
}

VS_JOIN(vs_hamming_join, "VS_HammingJoin", make_hamming_join)

}  // namespace vs::pg
