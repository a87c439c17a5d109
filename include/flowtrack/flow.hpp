#pragma once
namespace flowtrack {
struct FlowField {};
}  // namespace flowtrack
