"""Upright cards in the picture. Base and top bound a span of rows, as a wall's do; the two sides
are straight edges that cut each cell of the span."""

from controller.kernel import HALF, LANES, ONE, TINY, ZERO, Record, Records, clamp, f32, part
from sim.kernels.projection import (
    NEAREST,
    blend,
    locate,
    rows_touched,
    share_inside,
    sight_ends,
    span_upright,
)

ACROSS, DOWN, OFFSET = range(3)


@part
def _on_card(card: Record, eye: Record, lane: int, left: f32) -> tuple[f32, f32]:
    """Ahead and right, of the point `left` half widths from the card's middle."""
    reach = left * card.radius[lane]
    x, y = card.x[lane] - reach * card.normal_y[lane], card.y[lane] + reach * card.normal_x[lane]
    return locate(eye, lane, x, y)


@part
def _project(
    lens: Record, lane: int, point: tuple[f32, f32], height: f32, size: tuple[f32, f32]
) -> tuple[f32, f32, f32]:
    """Column and row, each times depth, and depth: a form that holds behind the camera too."""
    depth = point[0] - height * lens.apex_behind[lane] / lens.height[lane]
    row = lens.horizon[lane] * depth + (lens.height[lane] - height) * lens.row_scale[lane]
    return HALF * size[0] * (point[1] / lens.edge_slope[lane] + depth), size[1] * row, depth


@part
def sight_card(
    seen: Record, card: Record, top_share: f32, eye: Record, lens: Record, size: tuple[f32, f32]
) -> None:
    """A point's depth inside a side, in columns, is ACROSS * column + DOWN * row + OFFSET."""
    for lane in range(LANES):
        sight_ends(seen, lane, _on_card(card, eye, lane, ONE), _on_card(card, eye, lane, -ONE))
    for side in range(2):
        left = f32(1 - 2 * side)
        for lane in range(LANES):
            x, y, w = _project(lens, lane, _on_card(card, eye, lane, left), ZERO, size)
            top = _on_card(card, eye, lane, left * top_share)
            top_x, top_y, top_w = _project(lens, lane, top, card.height[lane], size)
            across, down = y * top_w - w * top_y, w * top_x - x * top_w
            offset = x * top_y - y * top_x
            in_x, in_y, in_w = _project(lens, lane, _on_card(card, eye, lane, ZERO), ZERO, size)
            inward = ONE if across * in_x + down * in_y + offset * in_w > ZERO else -ONE
            scale = inward / (abs(across) + f32(1e-6))
            seen.sides[side, ACROSS, lane] = scale * across
            seen.sides[side, DOWN, lane] = scale * down
            seen.sides[side, OFFSET, lane] = scale * offset


@part
def _depth_inside(seen: Record, side: int, lane: int, column: f32, row: f32) -> f32:
    across, down = seen.sides[side, ACROSS, lane], seen.sides[side, DOWN, lane]
    depth: f32 = across * column + down * row + seen.sides[side, OFFSET, lane]
    return depth


@part
def _span_card(span: Record, seen: Record, card: Record, lens: Record, at: f32, rows: f32) -> None:
    for lane in range(LANES):
        ahead, end_ahead = seen.ahead[lane], seen.end_ahead[lane]
        crossing = (ahead - end_ahead) * span.slope[lane] - (
            seen.right[lane] - seen.end_right[lane]
        )
        far = ONE / max(ahead, end_ahead, ONE / NEAREST)
        near = ONE / max(min(ahead, end_ahead), ONE / NEAREST)
        span.nearness[lane] = clamp(crossing * seen.inverse_cross[lane], far, near)
        span.height[lane] = card.height[lane]
        # Behind the camera the sides' signs flip, and what is above a triangle seems inside it.
        span.share[lane] = f32(crossing * seen.inverse_cross[lane] > ZERO)
    span_upright(span, lens)
    for lane in range(LANES):
        top, bottom = max(span.top[lane], ZERO) * rows, min(span.bottom[lane], ONE) * rows
        left = max(_depth_inside(seen, 0, lane, at, top), _depth_inside(seen, 0, lane, at, bottom))
        right = max(_depth_inside(seen, 1, lane, at, top), _depth_inside(seen, 1, lane, at, bottom))
        nearness, cover = span.nearness[lane], span.card_nearness[lane]
        shows = (min(left, right) > -HALF) & (nearness > cover) & (bottom > top + TINY)
        shows &= span.share[lane] > ZERO
        span.share[lane] = f32(shows)
        span.card_nearness[lane] = max(cover, nearness * f32(shows & (min(left, right) > ZERO)))


@part
def paint_card(
    canvas: Records, span: Record, lens: Record, seen: Record, card: Record, colour: Record, at: f32
) -> None:
    """`at` is the middle of the column. A card that covers it hides what is behind."""
    rows = f32(len(canvas))
    _span_card(span, seen, card, lens, at, rows)
    first, end = rows_touched(span, len(canvas))
    for row in range(first, end):
        cell, row_top, row_bottom = canvas[row], f32(row), f32(row + 1)
        for lane in range(LANES):
            top = clamp(span.top[lane] * rows, row_top, row_bottom)
            bottom = clamp(span.bottom[lane] * rows, top, row_bottom)
            height, middle = bottom - top, HALF * (top + bottom)
            left = share_inside(
                _depth_inside(seen, 0, lane, at, middle), height * abs(seen.sides[0, DOWN, lane])
            )
            right = share_inside(
                _depth_inside(seen, 1, lane, at, middle), height * abs(seen.sides[1, DOWN, lane])
            )
            blend(
                cell, lane, colour, span.share[lane] * height * clamp(left + right - ONE, ZERO, ONE)
            )
