/* Sorting networks for the small medians: part of filter-typed.h.
 *
 * Each column of a window is sorted first, which neighbouring windows share. */

#define LOWER NAME(lower)
#define HIGHER NAME(higher)
#define ORDER NAME(order)
#define MIDDLE NAME(middle)

ST_INLINE void ORDER(VECTOR *cells, int first, int second) {
    VECTOR low = LOWER(cells[first], cells[second]);
    cells[second] = HIGHER(cells[first], cells[second]);
    cells[first] = low;
}

ST_INLINE VECTOR MIDDLE(VECTOR a, VECTOR b, VECTOR c) {
    return HIGHER(LOWER(a, b), LOWER(HIGHER(a, b), c));
}

/* `count` is 3 or 5. */
ST_INLINE void NAME(sort)(VECTOR *cells, int count) {
    ORDER(cells, 0, 1);
    if (count == 3) {
        ORDER(cells, 1, 2), ORDER(cells, 0, 1);
        return;
    }
    ORDER(cells, 2, 3), ORDER(cells, 0, 2), ORDER(cells, 1, 3), ORDER(cells, 1, 2);
    ORDER(cells, 3, 4), ORDER(cells, 2, 3), ORDER(cells, 1, 2), ORDER(cells, 0, 1);
}

/* The median of a window with sorted columns. Once its rows are sorted too, only the cells along
 * the rising diagonal can be the median; the compiler drops the unused comparisons. */
ST_INLINE VECTOR NAME(median)(VECTOR (*cell)[5], int count) {
    ST_UNROLL
    for (int row = 0; row < count; row++)
        NAME(sort)(cell[row], count);
    if (count == 3)
        return MIDDLE(cell[0][2], cell[1][1], cell[2][0]);
    VECTOR diagonal[] = {cell[0][4], cell[1][3], cell[2][2], cell[3][1], cell[4][0]};
    NAME(sort)(diagonal, 5);
    return MIDDLE(HIGHER(HIGHER(cell[0][3], cell[1][2]), HIGHER(cell[2][1], cell[3][0])),
                  LOWER(LOWER(cell[1][4], cell[2][3]), LOWER(cell[3][2], cell[4][1])), diagonal[2]);
}

#undef LOWER
#undef HIGHER
#undef ORDER
#undef MIDDLE
