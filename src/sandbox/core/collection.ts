// Turns the declaration of a REST collection into routes, in the dialect of its service.
import type { Json } from "./json.ts";
import { listPage, type Page, type Selection } from "./listing.ts";
import type { RouteTable } from "./router.ts";
import type { Row } from "./table.ts";

/** What the collections of one service have in common. A collection may override any of it. */
export interface Dialect<C> {
  createStatus: number;
  deleteStatus: number;
  /** Whether there is a second list at `/detail`. */
  detail?: boolean;
  /** Whether an update checks its body before it looks for the object. */
  checksBodyFirst?: boolean;
  /** The keys that go beside the objects in a list's reply. */
  links?(call: C, plural: string, page: Page): Json;
}

type Operation = "list" | "detail" | "show" | "create" | "update";

/** An operation that is left out gets no route. */
interface Collection<C, R, Changes> extends Partial<Dialect<C>> {
  path: string;
  /** The key around one object in a body. */
  singular: string;
  /** The key around a list. It is the singular and an "s" by default. */
  plural?: string;
  /** Returns the object that the path names, or throws the service's error. */
  find(call: C, purpose: "show" | "update" | "delete"): R;
  /** The whole object, as list filters see it. */
  view(call: C, row: R): Json;
  /** Adapts the view to one operation's reply, such as a short list. */
  present?(call: C, view: Json, operation: Operation, row: R): Json;
  list(call: C): Selection<R>;
  /** Returns an array for a bulk request. */
  create?(call: C): R | R[];
  update?: { parse(call: C): Changes; apply(call: C, row: R, changes: Changes): R };
  remove?(call: C, row: R): void;
}

export function restRoutes<C, R extends Row, Changes>(
  dialect: Dialect<C>,
  collection: Collection<NoInfer<C>, R, Changes>,
): RouteTable<C> {
  const spec = { ...dialect, ...collection };
  const { path, singular, plural = `${singular}s`, find, view, create, update, remove } = spec;
  const present = (call: C, operation: Operation, row: R, whole = view(call, row)): Json =>
    spec.present?.(call, whole, operation, row) ?? whole;
  const list = (call: C, operation: Operation): Json => {
    const page = listPage(spec.list(call), (row) => view(call, row));
    const objects = page.entries.map((entry) => present(call, operation, entry.row, entry.view));
    return { [plural]: objects, ...spec.links?.(call, plural, page) };
  };

  const routes: RouteTable<C> = { [`GET ${path}`]: (call) => list(call, "list") };
  if (spec.detail) routes[`GET ${path}/detail`] = (call) => list(call, "detail");
  routes[`GET ${path}/:id`] = (call) => ({ [singular]: present(call, "show", find(call, "show")) });
  if (create) {
    routes[`POST ${path}`] = (call) => {
      const made = create(call);
      const show = (row: R): Json => present(call, "create", row);
      return [spec.createStatus, Array.isArray(made) ? { [plural]: made.map(show) } : { [singular]: show(made) }];
    };
  }
  if (update) {
    routes[`PUT ${path}/:id`] = (call) => {
      const found = spec.checksBodyFirst ? undefined : find(call, "update");
      const changes = update.parse(call);
      return { [singular]: present(call, "update", update.apply(call, found ?? find(call, "update"), changes)) };
    };
  }
  if (remove) {
    routes[`DELETE ${path}/:id`] = (call) => {
      remove(call, find(call, "delete"));
      return spec.deleteStatus;
    };
  }
  return routes;
}
