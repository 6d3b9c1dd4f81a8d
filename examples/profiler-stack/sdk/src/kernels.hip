// Written against clang's built-ins, so that no HIP header is needed.

__attribute__((global)) void saxpy(float factor, const float *x, float *y) {
    unsigned lane = __builtin_amdgcn_workitem_id_x();
    y[lane] += factor * x[lane];
}
