/* toyprof.rocpd._native. It keeps to the stable ABI, so one build serves every Python from 3.8 on. */
#define Py_LIMITED_API 0x03080000
#include <Python.h>

#include <toyprof/rocpd.h>

static PyObject *append(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *path, *name;
    unsigned long long nanoseconds;
    if (!PyArg_ParseTuple(arguments, "ssK", &path, &name, &nanoseconds)) return NULL;
    if (toyprof_rocpd_append(path, name, nanoseconds) != 0)
        return PyErr_SetFromErrnoWithFilename(PyExc_OSError, path);
    return Py_BuildValue("");
}

static PyMethodDef methods[] = {{"append", append, METH_VARARGS, NULL}, {0}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_native", .m_methods = methods};

PyMODINIT_FUNC PyInit__native(void) { return PyModuleDef_Init(&definition); }
