// Run-time dispatch for function templates over the space, which Highway cannot export by itself.
#pragma once

#include "core/shapes.h"

// These follow the template, in each target's namespace. The surfaces are the plane and the sphere.
// NOLINTBEGIN(bugprone-macro-parentheses): a template's name takes none
#define VS_NAME_EACH_SURFACE(function)                 \
  constexpr auto& function##_plane = function<kPlane>; \
  constexpr auto& function##_sphere = function<kSphere>
#define VS_NAME_EACH_SPACE(function)             \
  constexpr auto& function##_3d = function<k3D>; \
  VS_NAME_EACH_SURFACE(function)
// NOLINTEND(bugprone-macro-parentheses)

// These define `function`_on_target<kSpace>(), which gives the instance for this processor.
#define VS_EXPORT_EACH_SURFACE(function)                                              \
  HWY_EXPORT(function##_plane);                                                       \
  HWY_EXPORT(function##_sphere);                                                      \
  template <SpaceKind kSpace>                                                         \
  static auto function##_on_target() {                                                \
    if constexpr (kSpace == kPlane) return &HWY_DYNAMIC_DISPATCH(function##_plane);   \
    if constexpr (kSpace == kSphere) return &HWY_DYNAMIC_DISPATCH(function##_sphere); \
  }
#define VS_EXPORT_EACH_SPACE(function)                                                \
  HWY_EXPORT(function##_plane);                                                       \
  HWY_EXPORT(function##_3d);                                                          \
  HWY_EXPORT(function##_sphere);                                                      \
  template <SpaceKind kSpace>                                                         \
  static auto function##_on_target() {                                                \
    if constexpr (kSpace == kPlane) return &HWY_DYNAMIC_DISPATCH(function##_plane);   \
    if constexpr (kSpace == k3D) return &HWY_DYNAMIC_DISPATCH(function##_3d);         \
    if constexpr (kSpace == kSphere) return &HWY_DYNAMIC_DISPATCH(function##_sphere); \
  }
