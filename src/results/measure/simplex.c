/* An active-set method: free the weight that helps most, solve for the free ones, and step back to
 * the boundary whenever one turns negative. */
#include "results/measure/simplex.h"

#include <math.h>
#include <stdbool.h>

typedef struct {
    const double *gram, *b;
    int count;
    int free[ST_MOST_WEIGHTS], free_count;
} Problem;

static double gram_at(const Problem *problem, int i, int j) {
    return problem->gram[problem->free[i] * problem->count + problem->free[j]];
}

/* The best free weights that sum to one: the first is what the others leave. False if the free
 * shapes are not independent. */
static bool solve_free(const Problem *problem, double *target) {
    int count = problem->free_count;
    double matrix[ST_MOST_WEIGHTS][ST_MOST_WEIGHTS], origin = gram_at(problem, 0, 0);
    for (int i = 1; i < count; i++) {
        target[i] = problem->b[problem->free[i]] - problem->b[problem->free[0]] -
                    gram_at(problem, i, 0) + origin;
        for (int j = 1; j < count; j++)
            matrix[i][j] =
                gram_at(problem, i, j) - gram_at(problem, i, 0) - gram_at(problem, 0, j) + origin;
    }
    for (int pivot = 1; pivot < count; pivot++) {
        if (!(matrix[pivot][pivot] > 0))
            return false;
        for (int i = 1; i < count; i++) {
            double factor = i == pivot ? 0 : matrix[i][pivot] / matrix[pivot][pivot];
            for (int j = pivot; j < count; j++)
                matrix[i][j] -= factor * matrix[pivot][j];
            target[i] -= factor * target[pivot];
        }
    }
    target[0] = 1;
    for (int i = 1; i < count; i++) {
        target[i] /= matrix[i][i];
        target[0] -= target[i];
    }
    return true;
}

/* Moves towards the target until a weight reaches zero, and fixes that one. */
static bool reach_target(Problem *problem, const double *target, double *weights) {
    double share = 1;
    int blocking = -1;
    for (int i = 0; i < problem->free_count; i++) {
        double weight = weights[problem->free[i]];
        if (target[i] < 0 && weight / (weight - target[i]) <= share) {
            share = weight / (weight - target[i]);
            blocking = i;
        }
    }
    for (int i = 0; i < problem->free_count; i++) {
        double *weight = &weights[problem->free[i]];
        *weight = i == blocking ? 0 : fmax(*weight + share * (target[i] - *weight), 0);
    }
    if (blocking >= 0)
        problem->free[blocking] = problem->free[--problem->free_count];
    return blocking < 0;
}

/* The weight whose growth would lower the error fastest, or -1. */
static int most_helpful(const Problem *problem, const double *weights) {
    double slopes[ST_MOST_WEIGHTS], mean = 0, size = 0;
    for (int i = 0; i < problem->count; i++) {
        slopes[i] = -problem->b[i];
        for (int j = 0; j < problem->count; j++)
            slopes[i] += problem->gram[i * problem->count + j] * weights[j];
        mean += weights[i] * slopes[i];
        size = fmax(size, problem->gram[i * problem->count + i]);
    }
    for (int i = 0; i < problem->free_count; i++)
        slopes[problem->free[i]] = INFINITY;
    int best = -1;
    for (int i = 0; i < problem->count; i++)
        if (slopes[i] < (best < 0 ? mean - 1e-12 * size : slopes[best]))
            best = i;
    return best;
}

void st_solve_simplex(const double *gram, const double *b, int count, double *weights) {
    Problem problem = {gram, b, count, {0}, 1};
    for (int i = 0; i < count; i++)
        weights[i] = i == 0;
    for (int round = 0, next; round < 8 * count && (next = most_helpful(&problem, weights)) >= 0;
         round++) {
        problem.free[problem.free_count++] = next;
        double target[ST_MOST_WEIGHTS] = {0};
        do {
            if (!solve_free(&problem, target))
                return;
        } while (!reach_target(&problem, target, weights));
    }
}
