// The handles on the selected entity, which rotate and scale it, or shape its collider and its joint.
import { snapped } from "./camera.js";
import { maps } from "./maps.js";
import { ACCENT, outline, pathOf } from "./marks.js";
import { edit } from "./queue.js";
import { inspected } from "./selection.js";
import { idle, showPreview } from "./stage.js";
import { view } from "./store.js";

/** @typedef {Record<string, any>} Fields A component as JavaScript reads it. Its numbers are small enough. */
/**
 * @typedef {object} Handle
 * @property {string} title
 * @property {string} component
 * @property {Point} at
 * @property {"dot" | "square" | "small"} look
 * @property {(sample: Sample) => Fields} drag Returns the fields that change.
 * @property {() => Fields} [remove]
 */

/** The distance of the rotate and scale handles from the entity, in screen pixels. */
const REACH = 44;
const [SHAPE, JOINT] = ["#7dffa8", "#ffb35c"];

/** @param {Placement | null | undefined} world */
const matrixOf = (world) =>
  world
    ? new DOMMatrix()
        .translate(...world.position)
        .rotate((world.rotation * 180) / Math.PI)
        .scale(world.scale)
    : new DOMMatrix();

/** @param {DOMMatrix} matrix @param {number[]} point @returns {Point} */
function apply(matrix, [x, y]) {
  const result = matrix.transformPoint({ x, y });
  return [result.x, result.y];
}

/** Returns where the pointer is in a space, in whole pixels while snapping is on. @param {DOMMatrix} space @param {Sample} sample */
const within = (space, { at, alt }) => snapped(apply(space.inverse(), at), alt, 1);

/** @param {Entity} entity @param {string} name @returns {Fields | null} */
const fieldsOf = (entity, name) =>
  JSON.parse(entity.components.find((value) => value.name === name)?.json ?? "null");

/** @param {Entity} entity @param {Placement} world @returns {Handle[]} */
function transformHandles(entity, { position: [x, y], rotation }) {
  const own = fieldsOf(entity, "2d:transform");
  if (!own || maps.some((map) => map.id === entity.id)) return [];
  /** @type {(angle: number) => Point} */
  const toward = (angle) => [
    x + (Math.cos(rotation + angle) * REACH) / view.zoom,
    y + (Math.sin(rotation + angle) * REACH) / view.zoom,
  ];
  /** @type {(value: number, step: number, isFree: boolean) => number} */
  const rounded = (value, step, isFree) =>
    view.snap && !isFree ? Math.round(value / step) * step : Number(value.toFixed(3));
  /** @param {Sample} sample */
  function turn({ at, alt }) {
    const by = Math.atan2(at[1] - y, at[0] - x) + Math.PI / 2 - rotation;
    return { rotation: rounded(own?.rotation + Math.atan2(Math.sin(by), Math.cos(by)), Math.PI / 12, alt) };
  }
  /** @param {Sample} sample */
  function stretch({ at, alt }) {
    const factor = (Math.hypot(at[0] - x, at[1] - y) * view.zoom) / REACH;
    return {
      scale: Math.max(alt || !view.snap ? 0.01 : 0.25, rounded((own?.scale || 1) * factor, 0.25, alt)),
    };
  }
  return [
    { title: "rotate", component: "2d:transform", at: toward(-Math.PI / 2), look: "dot", drag: turn },
    { title: "scale", component: "2d:transform", at: toward(Math.PI / 4), look: "square", drag: stretch },
  ];
}

/** @param {Fields} collider @param {DOMMatrix} space @returns {Handle[]} */
function colliderHandles({ shape, offset }, space) {
  const [[kind, size], origin] = [Object.entries(shape)[0], space.translate(...offset)];
  /** @type {(title: string, at: number[], look: Handle["look"], drag: Handle["drag"]) => Handle} */
  const handle = (title, at, look, drag) => ({
    title,
    component: "2d:collider",
    at: apply(origin, at),
    look,
    drag,
  });
  const all = [handle("move the collider", [0, 0], "dot", (sample) => ({ offset: within(space, sample) }))];
  if (kind === "circle")
    return [
      ...all,
      handle("resize the collider", [size, 0], "square", (sample) => ({
        shape: { circle: Math.max(0.5, Math.abs(within(origin, sample)[0])) },
      })),
    ];
  if (kind === "box" || kind === "capsule") {
    /** The opposite side stays. @param {number[]} sides @param {Sample} sample */
    const resize = (sides, sample) => {
      const to = within(space, sample);
      const sizes = sides.map((side, axis) =>
        side ? Math.max(1, side * (to[axis] - offset[axis]) + size[axis] / 2) : size[axis],
      );
      return {
        shape: { [kind]: sizes },
        offset: sides.map((side, axis) => offset[axis] + (side * (sizes[axis] - size[axis])) / 2),
      };
    };
    const around = [-1, 0, 1]
      .flatMap((x) => [-1, 0, 1].map((y) => [x, y]))
      .filter((sides) => sides.some(Boolean));
    return [
      ...all,
      ...around.map((sides) =>
        handle(
          "resize the collider",
          sides.map((side, axis) => (side * size[axis]) / 2),
          "square",
          (sample) => resize(sides, sample),
        ),
      ),
    ];
  }
  /** @type {Point[]} */
  const points = size;
  for (const [index, point] of points.entries()) {
    const move = handle("move a point", point, "square", (sample) => ({
      shape: { [kind]: points.with(index, within(origin, sample)) },
    }));
    all.push({ ...move, remove: () => ({ shape: { [kind]: points.toSpliced(index, 1) } }) });
    const next = points[index + 1] ?? (kind === "polygon" && points[0]);
    if (!next) continue;
    const middle = point.map((own, axis) => (own + next[axis]) / 2);
    all.push(
      handle("add a point", middle, "small", (sample) => ({
        shape: { [kind]: points.toSpliced(index + 1, 0, within(origin, sample)) },
      })),
    );
  }
  return all;
}

/** Returns a joint's two anchors in the world, and the space of its other end. @param {Entity} entity @param {Fields} joint */
function jointEnds(entity, { kind, other, anchor = [0, 0], other_anchor }) {
  const target = entity.components.find((value) => value.name === "2d:joint")?.references?.[other];
  const [own, space] = [apply(matrixOf(entity.world), anchor), matrixOf(target?.world)];
  // Physics fills in an anchor that is left out.
  return {
    own,
    space,
    far: other_anchor ? apply(space, other_anchor) : kind === "distance" ? apply(space, [0, 0]) : own,
  };
}

/** @param {Entity} entity @param {Fields} joint @returns {Handle[]} */
function jointHandles(entity, joint) {
  const [{ own, space, far }, component] = [jointEnds(entity, joint), "2d:joint"];
  /** @type {Handle[]} */
  const all = [
    {
      title: "move the other anchor",
      component,
      at: far,
      look: "square",
      drag: (sample) => ({ other_anchor: within(space, sample) }),
    },
    {
      title: "move the anchor",
      component,
      at: own,
      look: "dot",
      drag: (sample) => ({ anchor: within(matrixOf(entity.world), sample) }),
    },
  ];
  if (joint.kind !== "prismatic" && joint.kind !== "wheel") return all;
  const turned = Math.atan2(space.b, space.a);
  const angle = Math.atan2(joint.axis?.[1] ?? 0, joint.axis?.[0] ?? 1) + turned;
  /** @param {Sample} sample */
  function aim({ at, alt }) {
    const step = view.snap && !alt ? Math.PI / 12 : 0.001;
    const wanted = Math.round((Math.atan2(at[1] - far[1], at[0] - far[0]) - turned) / step) * step;
    return { axis: [Math.cos(wanted), Math.sin(wanted)].map((part) => Number(part.toFixed(4))) };
  }
  /** @type {Point} */
  const at = [far[0] + (Math.cos(angle) * REACH) / view.zoom, far[1] + (Math.sin(angle) * REACH) / view.zoom];
  return [...all, { title: "turn the axis", component, at, look: "small", drag: aim }];
}

/** The later handles are on top. @returns {Handle[]} */
export function handles() {
  const [entity] = inspected;
  if (view.selection.length !== 1 || entity?.id !== view.selection[0] || !entity.world) return [];
  if (view.tool !== "shape") return view.tool === "select" ? transformHandles(entity, entity.world) : [];
  const [collider, joint] = ["2d:collider", "2d:joint"].map((name) => fieldsOf(entity, name));
  return [
    ...(collider ? colliderHandles(collider, matrixOf(entity.world)) : []),
    ...(joint ? jointHandles(entity, joint) : []),
  ];
}

/** Returns the nearest handle that is within reach. @param {Point} point */
export function handleAt([x, y]) {
  const distance = (/** @type {Handle} */ { at }) => Math.hypot(at[0] - x, at[1] - y) * view.zoom;
  return handles()
    .reverse()
    .filter((handle) => distance(handle) < 8)
    .sort((a, b) => distance(a) - distance(b))[0];
}

/** @param {Fields} collider @param {DOMMatrix} space */
function colliderPath({ shape, offset }, space) {
  const [[kind, size], local, path] = [Object.entries(shape)[0], new Path2D(), new Path2D()];
  if (kind === "circle") local.arc(0, 0, Math.abs(size), 0, 2 * Math.PI);
  else if (kind === "polygon" || kind === "polyline") local.addPath(pathOf(size, kind === "polygon"));
  else
    local.roundRect(
      -size[0] / 2,
      -size[1] / 2,
      size[0],
      size[1],
      kind === "capsule" ? Math.abs(Math.min(...size)) / 2 : 0,
    );
  path.addPath(local, space.translate(...offset));
  return path;
}

/** @param {CanvasRenderingContext2D} context @param {Entity} entity @param {Record<string, Fields>} changes The fields that a drag changes. */
function paintShapes(context, entity, changes) {
  const [collider, joint] = ["2d:collider", "2d:joint"].map(
    (name) => fieldsOf(entity, name) && { ...fieldsOf(entity, name), ...changes[name] },
  );
  if (collider) outline(context, colliderPath(collider, matrixOf(entity.world)), SHAPE);
  if (!joint) return;
  const { own, far, space } = jointEnds(entity, joint);
  outline(
    context,
    pathOf(
      [apply(matrixOf(entity.world), [0, 0]), own, far, ...(joint.other ? [apply(space, [0, 0])] : [])],
      false,
    ),
    JOINT,
  );
  const axis = jointHandles(entity, joint)[2];
  if (axis) outline(context, pathOf([far, axis.at], false), JOINT);
}

idle.handles = (context) => {
  const all = handles();
  if (all.length && view.tool === "shape") paintShapes(context, inspected[0], {});
  for (const {
    at: [x, y],
    look,
    component,
  } of all) {
    const [path, radius] = [new Path2D(), (look === "small" ? 3 : look === "dot" ? 5 : 4) / view.zoom];
    const color = component === "2d:transform" ? ACCENT : component === "2d:joint" ? JOINT : SHAPE;
    [context.lineWidth, context.strokeStyle, context.fillStyle] = [1 / view.zoom, `${ACCENT}b0`, color];
    if (component === "2d:transform")
      context.stroke(pathOf([inspected[0].position ?? [x, y], [x, y]], false));
    if (look === "square") path.rect(x - radius, y - radius, 2 * radius, 2 * radius);
    else path.arc(x, y, radius, 0, 2 * Math.PI);
    context.strokeStyle = "#15161c";
    context.fill(path);
    context.stroke(path);
  }
};

/** @param {Handle} handle @param {import("./drag.js").Drag} drag */
export async function dragHandle(handle, drag) {
  const [entity] = inspected;
  const own = fieldsOf(entity, handle.component) ?? {};
  const isDone = await drag.follow(() => {
    if (!drag.hasMoved) return;
    const changes = handle.drag(drag.now);
    if (handle.component !== "2d:transform")
      return showPreview({
        draw: (context) => paintShapes(context, entity, { [handle.component]: changes }),
      });
    const [[x, y], { rotation, scale }] = [entity.position ?? [0, 0], { ...own, ...changes }];
    const turned = new DOMMatrix().translate(x, y).rotate(((rotation - own.rotation) * 180) / Math.PI);
    showPreview({ move: turned.scale(scale / own.scale || 1).translate(-x, -y) });
  });
  const changes = drag.hasMoved ? handle.drag(drag.now) : drag.start.control && handle.remove?.();
  if (!isDone || !changes) return;
  const set = Object.entries(changes).map(([field, value]) => ({
    op: "set",
    id: entity.id,
    path: `${handle.component}.${field}`,
    json: JSON.stringify(value),
  }));
  await edit(drag.hasMoved ? handle.title : "remove a point", set);
}
