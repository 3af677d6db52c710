#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <span>
#include <type_traits>
#include <utility>

#include "core/budget.h"

namespace vs {

// Asks for huge pages under a large block: they make its first touch and its release several times cheaper.
void prefer_huge_pages(void* block, size_t bytes);

// Maps the fresh pages of a block in one call, which is cheaper than a fault for each.
void map_at_once(void* block, size_t bytes);

// realloc() that charges the change to a budget. A failure leaves the block and the budget as they were.
void* resize_block(void* block, size_t old_bytes, size_t new_bytes, Budget& budget);

// A growing array that counts against a budget. Unlike std::vector it leaves new elements uninitialised,
// and a large one grows by remapping, so it never needs its memory twice.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  explicit Buffer(Budget& budget, size_t size = 0) : budget_(&budget) { resize(size); }
  Buffer(Buffer&& other) noexcept
      : budget_(other.budget_),
        data_(std::exchange(other.data_, nullptr)),
        size_(std::exchange(other.size_, 0)),
        capacity_(std::exchange(other.capacity_, 0)) {}
  Buffer& operator=(Buffer&& other) noexcept {
    std::swap(budget_, other.budget_);
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
    return *this;
  }
  ~Buffer() {
    std::free(data_);
    budget_->give_back(capacity_ * sizeof(T));
  }

  void resize(size_t size) {
    if (size > capacity_) grow(size);
    size_ = size;
  }
  void push_back(T value) {
    resize(size_ + 1);
    back() = value;
  }
  void clear() { size_ = 0; }

  // Gives back the room beyond the first `size` elements, of which there must be some.
  void shrink(size_t size) {
    data_ = static_cast<T*>(resize_block(data_, capacity_ * sizeof(T), size * sizeof(T), *budget_));
    size_ = capacity_ = size;
  }

  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  T* data() { return data_; }
  [[nodiscard]] const T* data() const { return data_; }
  T* begin() { return data_; }
  [[nodiscard]] const T* begin() const { return data_; }
  T* end() { return data_ + size_; }
  [[nodiscard]] const T* end() const { return data_ + size_; }
  T& back() { return data_[size_ - 1]; }
  [[nodiscard]] const T& back() const { return data_[size_ - 1]; }
  T& operator[](size_t i) { return data_[i]; }
  const T& operator[](size_t i) const { return data_[i]; }

 private:
  void grow(size_t size) {
    // Spare room shrinks as the budget runs out, so that it cannot crowd out what a call really needs.
    const size_t spare = std::min(capacity_ / 2, budget_->available() / sizeof(T) / 16);
    const size_t capacity = std::max(size, capacity_ + spare);
    data_ = static_cast<T*>(resize_block(data_, capacity_ * sizeof(T), capacity * sizeof(T), *budget_));
    capacity_ = capacity;
  }

  Budget* budget_;
  T* data_ = nullptr;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

}  // namespace vs
