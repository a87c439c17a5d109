// What a device can be asked to run. It is only declared, so that no algorithm is compiled with
// code that merely passes it on.
#pragma once

namespace flowtrack::kernels {

struct CornerSearch;
struct Filter;
struct Plane;
struct Pyramid;
struct Source;
struct Vec2;
struct Yuv;

struct DenseStep;
struct DrawStep;
struct ImageStep;
struct ObjectStep;
struct PointStep;

}  // namespace flowtrack::kernels
