#include <voxelize/error.hpp>
#include <voxelize/voxelizer.hpp>

#include "python/bindings.hpp"

namespace voxelize::python {
namespace {

const char* class_name(const Error& error) {
    if (dynamic_cast<const OptionError*>(&error) != nullptr) return "OptionError";
    if (dynamic_cast<const InputError*>(&error) != nullptr) return "InputError";
    if (dynamic_cast<const OutputError*>(&error) != nullptr) return "OutputError";
    if (dynamic_cast<const LimitError*>(&error) != nullptr) return "LimitError";
    if (dynamic_cast<const DeviceError*>(&error) != nullptr) return "DeviceError";
    if (dynamic_cast<const Cancelled*>(&error) != nullptr) return "Cancelled";
    return "Error";
}

void raise_in_python(const std::exception_ptr& exception, void* /*payload*/) {
    try {
        std::rethrow_exception(exception);
    } catch (const Error& error) {
        const nb::object type = nb::module_::import_("voxelize._errors").attr(class_name(error));
        PyErr_SetObject(type.ptr(), to_text(error.what()).ptr());
    }
}

}  // namespace

std::vector<std::string> from_bytes(const std::vector<nb::bytes>& list) {
    std::vector<std::string> texts;
    texts.reserve(list.size());
    for (const nb::bytes& bytes : list) texts.push_back(from_bytes(bytes));
    return texts;
}

nb::str to_text(std::string_view text) {
    const char* const bytes = text.data();
    PyObject* decoded = PyUnicode_DecodeUTF8(bytes, std::ssize(text), "replace");
    if (decoded == nullptr) throw nb::python_error();
    return nb::steal<nb::str>(decoded);
}

nb::list to_list(const std::vector<Warning>& warnings) {
    return to_list(warnings, [](const Warning& warning) {
        return nb::make_tuple(warning.code, to_text(warning.message));
    });
}

}  // namespace voxelize::python

// NOLINTNEXTLINE(performance-unnecessary-value-param): the signature is nanobind's.
NB_MODULE(_core, module) {
    using namespace voxelize::python;
    // Objects that a traceback or a notebook still holds at exit are no leak of ours.
    nb::set_leak_warnings(false);
    nb::register_exception_translator(raise_in_python);
    module.def("version", &voxelize::version);
    bind_mesh(module);
    bind_placement(module);
    bind_grid(module);
    bind_grid_input(module);
    bind_voxelizer(module);
    bind_many(module);
    bind_extract(module);
    bind_operations(module);
    bind_shape(module);
    bind_batch(module);
}
