/* Rectangles, for host and device code. */
#pragma once

#include "core/portable.h"
#include "spiraltrack.h"

ST_INLINE StRect st_rect(int x, int y, int width, int height) {
    StRect rect = {x, y, width, height};
    return rect;
}

/* The part that two rectangles share; its sides are 0 where there is none. */
ST_INLINE StRect st_rect_intersect(StRect a, StRect b) {
    int x = a.x > b.x ? a.x : b.x, y = a.y > b.y ? a.y : b.y;
    int right = a.x + a.width < b.x + b.width ? a.x + a.width : b.x + b.width;
    int bottom = a.y + a.height < b.y + b.height ? a.y + a.height : b.y + b.height;
    return right > x && bottom > y ? st_rect(x, y, right - x, bottom - y) : st_rect(x, y, 0, 0);
}
