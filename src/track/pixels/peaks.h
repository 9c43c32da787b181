/* The reduction: from a tile of scores to its local maxima. */
#pragma once

#include "track/spiral.h"
#include "track/work.h"

/* Of equal scores, the one that comes first in the spiral wins. */
ST_OUTLINE bool st_wins_ties(const float *scores, ptrdiff_t pitch, StRect origin, int x, int y) {
    for (int row = st_imax(y - 1, 0); row < st_imin(y + 2, origin.height); row++)
        for (int column = st_imax(x - 1, 0); column < st_imin(x + 2, origin.width); column++)
            if (scores[row * pitch + column] == scores[y * pitch + x] &&
                st_spiral_rank(origin.x + column, origin.y + row) <
                    st_spiral_rank(origin.x + x, origin.y + y))
                return false;
    return true;
}

/* `origin` is the map's first offset
 * from the spiral's centre, with the map's size. */
ST_INLINE bool st_is_local_maximum(const float *scores, ptrdiff_t pitch, StRect origin, int x,
                                   int y) {
    const float *middle = scores + y * pitch + x;
    int left = x > 0 ? -1 : 0, right = x < origin.width - 1;
    ptrdiff_t up = y > 0 ? -pitch : 0, down = y < origin.height - 1 ? pitch : 0;
    float around = st_max(
        st_max(st_max(middle[up + left], middle[up]), st_max(middle[up + right], middle[left])),
        st_max(st_max(middle[right], middle[down + left]),
               st_max(middle[down], middle[down + right])));
    return around == *middle ? st_wins_ties(scores, pitch, origin, x, y) : around < *middle;
}

/* The summit of the quadric through a maximum and its neighbours: a start for the fit, and a
 * height that does not depend on where the pixels happen to fall. */
ST_INLINE StPeak st_refine_peak(const float (*scores)[ST_TILE], StRect origin, int x, int y) {
    StPeak peak;
    peak.x = (int16_t)(origin.x + x);
    peak.y = (int16_t)(origin.y + y);

    peak.at = st_vec(peak.x, peak.y);
    peak.height = scores[y][x];
    if (x == 0 || y == 0 || x == origin.width - 1 || y == origin.height - 1)
        return peak;
    const float *above = scores[y - 1] + x, *level = scores[y] + x, *below = scores[y + 1] + x;
    StVec rise = st_vec(0.5F * (level[1] - level[-1]), 0.5F * (below[0] - above[0]));
    float xx = 2 * level[0] - level[1] - level[-1], yy = 2 * level[0] - below[0] - above[0];
    float xy = 0.25F * ((above[1] + below[-1]) - (above[-1] + below[1]));
    float determinant = xx * yy - xy * xy;
    if (!(determinant > 0.05F * xx * yy)) /* a ridge has no summit */
        return peak;
    StVec move = st_scaled(st_apply(st_tensor(yy, -xy, xx), rise), st_per(determinant));
    move = st_vec(st_clamp(move.x, -0.75F, 0.75F), st_clamp(move.y, -0.75F, 0.75F));
    peak.at = st_plus(peak.at, move);
    peak.height = st_min(peak.height + 0.5F * st_dot(rise, move), 1);
    return peak;
}

/* The share of the highest score from which a peak at an offset counts. Near the prediction it is
 * less: a bright neighbour in its box lowers the score of the region itself. */
ST_INLINE float st_share_to_count(int x, int y) {
    return x >= -4 && x <= 4 && y >= -4 && y <= 4 ? 0.2F : 0.5F;
}

/* The scores from (x, y) rightwards that reach `floor` and the four scores beside them. */
ST_INLINE unsigned st_high_lanes(const float (*scores)[ST_TILE], StRect area, int x, int y,
                                 float floor) {
    const float *middle = (const float *)scores + y * ST_TILE + x;
    StLanes least = st_splat(floor);
    StLanes left = st_select(st_ramp(x) > 0, st_load(middle - 1), least);
    StLanes right = st_select(st_ramp(x) < (float)(area.width - 1), st_load(middle + 1), least);
    StLanes above = y > 0 ? st_load(middle - ST_TILE) : least;
    StLanes below = y < area.height - 1 ? st_load(middle + ST_TILE) : least;
    least = st_greater(st_greater(st_greater(left, right), st_greater(above, below)), least);
    return st_lanes_reaching(st_load(middle) - least, 0);
}

ST_INLINE void st_list_peaks_in(StWork *work, int rows) {
    StScoreScratch *scratch = &work->scratch.score;
    StRect area = work->score.area, wanted = work->score.peak_area;
    StRect origin = st_rect(area.x - work->score.centre_x, area.y - work->score.centre_y,
                            area.width, area.height);
    StLanes best = st_splat(0);
    ST_TEAM_FOR_LANES (x, area.width)
        ST_TEAM_FOR_ROWS (y, rows)
            best = st_select((st_ramp(x) < (float)area.width) &
                                 (st_splat((float)y) < (float)area.height),
                             st_greater(st_load(&scratch->scores[y][x]), best), best);
    float highest = st_team_max(&work->team, 2, best), least = work->score.floor;

    /* A scan without branches first, since few scores are high. */
    ST_TEAM_FOR_LANES (first, area.width) {
        unsigned high_rows = 0;
        ST_TEAM_FOR_ROWS (y, rows) {
            float floor = st_max(st_share_to_count(0, origin.y + y) * highest, least);
            high_rows |=
                (unsigned)(st_lanes_reaching(st_load(&scratch->scores[y][first]), floor) != 0) << y;
        }
        for (; high_rows; high_rows &= high_rows - 1) {
            int y = st_lowest_bit(high_rows);
            float floor = st_max(st_share_to_count(0, origin.y + y) * highest, least);
            for (unsigned high = st_high_lanes(scratch->scores, area, first, y, floor); high;) {
                int x = first + st_next_lane(&high);
                if ((unsigned)(area.x + x - wanted.x) < (unsigned)wanted.width &&
                    (unsigned)(area.y + y - wanted.y) < (unsigned)wanted.height &&
                    scratch->scores[y][x] >=
                        st_share_to_count(origin.x + x, origin.y + y) * highest &&
                    st_is_local_maximum(scratch->scores[0], ST_TILE, origin, x, y)) {
                    StPeak *peak = &scratch->peaks[st_team_claim(&work->peak_count)];
                    *peak = st_refine_peak(scratch->scores, origin, x, y);
                }
            }
        }
    }
}

/* Lists them in no particular order. */
ST_INLINE void st_list_peaks(StWork *work) {
    if (work->score.area.height <= ST_BAND_ROWS)
        st_list_peaks_in(work, ST_BAND_ROWS);
    else
        st_list_peaks_in(work, ST_TILE);
}
