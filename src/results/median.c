#include "results/median.h"

#include <math.h>

double st_select_rank(double *values, int count, int rank) {
    for (int low = 0, high = count - 1; low < high;) {
        double pivot = values[rank];
        int left = low, right = high;
        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (values[right] > pivot)
                right--;
            if (left <= right) {
                double swapped = values[left];
                values[left++] = values[right];
                values[right--] = swapped;
            }
        }
        if (right < rank)
            low = left;
        if (left > rank)
            high = right;
    }
    return values[rank];
}

double st_median(double *values, int count) {
    double upper = st_select_rank(values, count, count / 2), lower = -INFINITY;
    if (count % 2)
        return upper;
    for (int i = 0; i < count / 2; i++)
        lower = values[i] > lower ? values[i] : lower;
    return (lower + upper) / 2;
}
