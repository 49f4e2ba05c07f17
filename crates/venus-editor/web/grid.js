// Where the cells of a tile map are, in any orientation.

/**
 * Returns the top left corner of a cell's box.
 * @param {Tiles} grid @param {Point} cell @returns {Point}
 */
export function cellCorner({ origin, right, down, oddColumn, oddRow }, [x, y]) {
  const along = (/** @type {0 | 1} */ axis) =>
    origin[axis] + x * right[axis] + y * down[axis] + (x & 1) * oddColumn[axis] + (y & 1) * oddRow[axis];
  return [along(0), along(1)];
}

/**
 * Returns how far a point is outside of a cell, which is negative inside it.
 * @param {Tiles} grid @param {Point} cell @param {Point} point
 */
function distance(grid, cell, point) {
  const corner = cellCorner(grid, cell);
  const [x, y] = [point[0] - corner[0], point[1] - corner[1]];
  const each = grid.outline.map(([fromX, fromY], index) => {
    const [toX, toY] = grid.outline[(index + 1) % grid.outline.length];
    return ((toY - fromY) * (x - fromX) - (toX - fromX) * (y - fromY)) / Math.hypot(toX - fromX, toY - fromY);
  });
  return Math.max(...each);
}

/** @param {Tiles} grid @param {Point} point @returns {Point} */
export function cellAt(grid, point) {
  const toCells = new DOMMatrix([...grid.right, ...grid.down, ...grid.origin]).inverse();
  const guess = toCells.transformPoint(new DOMPoint(...point));
  /** @type {Point} */
  let best = [Math.floor(guess.x), Math.floor(guess.y)];
  // The guess is exact only for rectangles.
  const [column, row] = best;
  for (let y = row - 2; y <= row + 2; y++)
    for (let x = column - 2; x <= column + 2; x++)
      if (distance(grid, [x, y], point) < distance(grid, best, point) - 1e-6) best = [x, y];
  return best;
}
