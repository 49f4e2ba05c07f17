// The types of the HTTP API and of the page's state.
type Point = [number, number];
type Id = string;
type Place = [id: Id, layer: number, at: Point];
type Command = { op: string } & Record<string, unknown>;

interface State {
  mode: "editing" | "playing" | "attached";
  paused: boolean;
  revision: number;
  view: number;
  tick: number;
  entities: number;
  layers: { layer: number; entities: number }[];
  unsaved: boolean;
  undo: string | null;
  redo: string | null;
  failure: string | null;
  file: { name: string | null; changed_on_disk: boolean };
}

/** The view state that all tabs share. */
interface View {
  selection: Id[];
  hidden: number[];
  locked: number[];
  /** The layer for new entities. With null, they go on their prefab's layer. */
  layer: number | null;
  center: Point;
  zoom: number;
  snap: boolean;
  grid: number;
  colliders: boolean;
  tool: "select" | "place" | "paint" | "erase";
  prefab: string | null;
  map: Id | null;
  tile: number;
  flips: string;
  shelf: "prefabs" | "tiles" | "events" | "timing";
  details: "selection" | "resources";
}

interface Row {
  id: Id;
  name: string | null;
  layer: number;
  prefab: string | null;
  components: string[];
}

interface Value {
  name: string;
  json?: string;
  shown?: string;
}

type Entity = Omit<Row, "components"> & { components: Value[]; parent: Id | null; position: Point | null };
type Source = [x: number, y: number, width: number, height: number];
type Matrix = [number, number, number, number, number, number];
type Quad = [id: Id, layer: number, place: Matrix, color: string, picture: [image: number, ...Source] | null];

interface Frame {
  center: Point;
  zoom: number;
  size: Point;
  images: string[];
  quads: Quad[];
  places: Place[];
  maps: Id[];
  partial: boolean;
  warnings: string[];
}

interface Picture {
  image: string;
  source: Source;
  /** Whether it lies in the image turned a quarter clockwise. */
  rotated?: boolean;
  offset?: Point;
  tint?: string;
}

interface Types {
  types: { name: string; default: string | null }[];
  prefabs: { name: string; parts: Picture[] }[];
}

interface Tiles {
  tiles: Picture[];
  origin: Point;
  right: Point;
  down: Point;
  oddColumn: Point;
  oddRow: Point;
  sides: [Point, Point];
  outline: Point[];
}

interface Monitor {
  timings: { name: string; runs: number; seconds: number }[];
  counts: [string, number][];
  events: [number, string][];
}

/** A node in a JSON string. Its text is `json.slice(start, end)`, so no number is ever rounded. */
interface JsonNode {
  start: number;
  end: number;
  kind: "object" | "list" | "plain";
  children: [string, JsonNode][];
}
