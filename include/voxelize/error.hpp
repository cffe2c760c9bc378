// Every failure is one of these. `what()` is one line: the cause, and what to try.
#pragma once

#include <stdexcept>
#include <voxelize/version.hpp>

namespace VOXELIZE_EXPORT voxelize {

class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The options are wrong or exclude one another, whatever the mesh.
class OptionError : public Error {
public:
    using Error::Error;
};

/// A mesh or its file cannot be used.
class InputError : public Error {
public:
    using Error::Error;
};

/// An output could not be written. Any earlier file of that name is as it was.
class OutputError : public Error {
public:
    using Error::Error;
};

/// The job is past a documented limit, or does not fit in memory or on the disk.
class LimitError : public Error {
public:
    using Error::Error;
};

/// The GPU is missing, or failed.
class DeviceError : public Error {
public:
    using Error::Error;
};

/// The progress callback asked to stop.
class Cancelled : public Error {
public:
    Cancelled() : Error("cancelled") {}
};

}  // namespace voxelize
