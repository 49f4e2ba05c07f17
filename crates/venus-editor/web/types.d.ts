// The types of the HTTP API and of the page's state.
type Point = [number, number];
type Id = string;
type Place = [id: Id, layer: number, at: Point];
type Command = { op: string } & Record<string, unknown>;

interface State {
  mode: "editing" | "playing" | "attached";
  paused: boolean;
  /** Whether an attached game has run since a level was opened. */
  played: boolean;
  recording: string | null;
  /** These count the changes to the world, the open level, the prefabs and the shared view. */
  revision: number;
  level: number;
  prefabs: number;
  view: number;
  tick: number;
  entities: number;
  layers: { layer: number; entities: number }[];
  unsaved: boolean;
  undo: string | null;
  redo: string | null;
  failure: string | null;
  file: { name: string | null; changed_on_disk: boolean };
  settings: {
    layer_names: Record<number, string>;
    terrains: Terrain[];
    closed: Closed;
    error: string | null;
  };
  recovery_error: string | null;
}

interface Closed {
  hidden: number[];
  locked: number[];
  hidden_maps: Id[];
  locked_maps: Id[];
}

interface Terrain {
  name: string;
  image: string;
  /** The neighbours that each tile joins, by its index in the tileset. */
  tiles: Record<number, number>;
}

type Recovered = { file: string; name: string | null; time: number | null };
type Listing = { levels: string[]; templates: string[]; recordings: string[]; recovered: Recovered[] };

/** The view state that all tabs share. */
interface View {
  selection: Id[];
  /** The layer for new entities. With null, they go on their prefab's layer. */
  layer: number | null;
  center: Point;
  zoom: number;
  snap: boolean;
  grid: number;
  colliders: boolean;
  tool: "select" | "shape" | "place" | "paint" | "erase" | "bucket" | "eyedropper";
  prefab: string | null;
  editedPrefab: string | null;
  map: Id | null;
  /** Rows of tiles, as a save writes them. */
  stamp: string[][];
  terrain: string | null;
  shelf: "prefabs" | "tiles" | "timeline" | "events" | "timing";
  details: "selection" | "resources" | "prefab";
}

interface Row {
  id: Id;
  name: string | null;
  layer: number;
  prefab: string | null;
  label: string;
  missing_prefab: string | null;
  components: string[];
  depth?: number;
  children?: number;
}

type Placement = { position: Point; rotation: number; scale: number };
type References = Record<Id, { label: string; world: Placement } | undefined>;

interface Value {
  name: string;
  json?: string;
  shown?: string;
  references?: References;
  removable?: boolean;
}

interface Entity extends Omit<Row, "components"> {
  components: Value[];
  parent: Id | null;
  parent_label: string | null;
  position: Point | null;
  world: Placement | null;
  /** The JSON of its prefab's components. */
  inherited: Record<string, string> | null;
  pinned: string[][];
}

type PrefabDetails = {
  components: Value[];
  inherited: Record<string, string> | null;
  file: string | null;
  read_only: string | null;
};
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
  parents: [child: Id, parent: Id][];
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
  prefabs: { name: string; parts: Picture[]; cell_size: Point | null }[];
}

interface Choices {
  clips: Record<string, string[]>;
  sounds: string[];
  levels: string[];
  level_files: string[];
  prefabs: string[];
}

interface MapInfo {
  id: Id;
  label: string;
  layer: number;
  is_empty: boolean;
  corners: Point[];
  origin: Point;
  cell_size: Point;
  parallax: Point;
}

interface Tiles {
  tiles: Picture[];
  tilesets: { image: string; columns: number; count: number }[];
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

interface Timeline {
  first: number;
  tick: number;
  last: number;
  events: {
    name: string;
    contents: string | null;
    sender: string;
    target: [Id, string] | null;
    handlers: string[];
  }[];
  event_count: number | null;
  change?: { before: Entity | null; after: Entity | null };
}

type Variant = { name: string; doc?: string; content?: Schema };

interface Schema {
  type: string;
  doc?: string;
  hints?: {
    range?: { min?: number; max?: number; below?: number };
    mask?: boolean;
    picker?: string;
    resource?: boolean;
    internal?: boolean;
  };
  example?: string;
  type_name?: string;
  /** An option's schema, or the key that holds an enum's content. */
  content?: Schema | string;
  element?: Schema;
  unique?: boolean;
  elements?: Schema[];
  key?: Schema;
  value?: Schema;
  fields?: (Schema & { name: string; optional?: boolean })[];
  variants?: Variant[];
  tag?: string;
  up?: number;
  /** The schema that a recursive one stands for. */
  repeats?: Schema;
}

/** A string here is JSON text, so no number is ever rounded. */
type Json = string | Json[] | Map<string, Json>;
/** A new value, and the path within it to what has changed. */
type Write = { path: string[]; whole: Json };

/** One component or resource that a form edits. Its lists have an element for each entity. */
interface Target {
  kind: "entities" | "resources" | "prefab";
  name: string;
  values: Json[];
  inherited: (Json | undefined)[];
  references: References;
  /** The paths of the values that are overrides, though they may equal the prefab's. */
  pinned: string[][];
  /** Loads it again. */
  current(): Promise<Target>;
  write(label: string, writes: Write[], options: { merge?: string; unpinned?: string[] }): Promise<unknown>;
}

type Choice<T> = { text: string; detail?: string; value: T };
type Sample = { at: Point; shift: boolean; alt: boolean; control: boolean };

type Props<Tag extends keyof HTMLElementTagNameMap> = Partial<Omit<HTMLElementTagNameMap[Tag], "style">> & {
  /** Tells the element from its siblings. */
  key?: string;
  style?: string;
  ref?: (element: HTMLElementTagNameMap[Tag]) => unknown;
};
type Described = { tag: string; props: Record<string, unknown>; children: Children[] };
type Children = Described | string | false | null | undefined | Children[];
