// What flowtrack throws. Every message is one line that names the thing and the cause.
#pragma once

#include <stdexcept>

namespace flowtrack {

/// The work could not be done: a file is unreadable, a disk is full, there is no GPU.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The request was wrong: an option is out of range, or a frame is of another size than the first.
class UsageError : public Error {
 public:
  using Error::Error;
};

}  // namespace flowtrack
