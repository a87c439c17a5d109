#include "device/memory.hpp"

#include <cstring>

namespace flowtrack {

Memory heap() {
  return {[](std::size_t size) {
    static constexpr std::align_val_t kAlignment{64};
    return Bytes{static_cast<std::uint8_t*>(std::memset(operator new(size, kAlignment), 0, size)),
                 [](void* memory) { operator delete(memory, kAlignment); }};
  }};
}

}  // namespace flowtrack
