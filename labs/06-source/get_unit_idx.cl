// TODO(get-unit-idx): write the kernel `get_unit_idx`. Its one argument points to ints in global memory,
// one for each work-item. Work-item i stores i in element i.
// Your code goes here.
