#pragma once

#include <memory>
#include <utility>

#include "pg/detoasted.h"
#include "pg/plan_node/predicate_search.h"
#include "pg/postgis/geometry_summary.h"

namespace vs::pg {

// A search that answers for a function of PostGIS. It checks each value before one of our own kinds reads it.
class PostgisStandIn : public PredicateSearch, private JoinKind {
 public:
  explicit PostgisStandIn(std::unique_ptr<JoinKind> own) : own_(std::move(own)) {}

  JoinKind& kind() final { return *this; }

 private:
  class Batch final : public ValueBatch {
   public:
    Batch(PostgisStandIn& kind, Budget& budget) : kind_(kind), own_(kind.own_->make_batch(budget)) {}

    bool add(Datum value, InterruptCheck& interrupts) override {
      value = fetched(value);
      return kind_.add(SerializedGeometry(Detoasted(value).bytes()), value, *own_, interrupts);
    }
    void add_all(std::span<const JoinValues> pieces, const Call& call) override {
      own_->add_all(pieces, call);
    }
    void expect_growth(double factor) override { own_->expect_growth(factor); }
    void truncate(uint64_t count) override { own_->truncate(count); }
    [[nodiscard]] JoinValues view() const override { return own_->view(); }
    [[nodiscard]] size_t working_bytes() const override { return own_->working_bytes(); }

   private:
    PostgisStandIn& kind_;
    const std::unique_ptr<ValueBatch> own_;
  };

  // As ValueBatch::add(). The stand-in adds the value to the batch, or a substitute for it.
  virtual bool add(const SerializedGeometry& geometry, Datum value, ValueBatch& batch,
                   InterruptCheck& interrupts) = 0;

  // The engine that the searches run on, which may wrap the given one.
  virtual Engine& engine_for_searches(Engine& engine) { return engine; }

  std::unique_ptr<ValueBatch> make_batch(Budget& budget) final {
    return std::make_unique<Batch>(*this, budget);
  }
  [[nodiscard]] JoinMeasure measure() const final { return own_->measure(); }
  std::unique_ptr<JoinRun> open(Engine& engine, const JoinJob& job, const Call& call) final {
    return own_->open(engine_for_searches(engine), job, call);
  }

  const std::unique_ptr<JoinKind> own_;
};

}  // namespace vs::pg
