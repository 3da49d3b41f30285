import { dig } from "../core/json.ts";
import type { Answer, RouteTable } from "../core/router.ts";
import { BadValue, hasDuplicates, text, uniqueList } from "./checks.ts";
import { conflict, invalidInput, notFound } from "./errors.ts";
import type { Call } from "./state.ts";

interface TagAccess {
  read(call: Call): string[];
  /** Also checks that the caller may change the object. */
  readForUpdate(call: Call): string[];
  save(call: Call, tags: string[]): void;
}

const MAX_TAGS = 50;

function checkTags(given: unknown): string[] {
  if (!Array.isArray(given)) throw invalidInput("Invalid tags body");
  if (given.length > MAX_TAGS) throw invalidInput(`The number of tags exceed the per-resource limit of ${MAX_TAGS}`);
  try {
    return uniqueList(text)(given);
  } catch (error) {
    throw error instanceof BadValue ? invalidInput(error.message) : error;
  }
}

function requireTag({ item }: Call, tags: string[]): void {
  if (!tags.includes(item)) throw notFound("TagNotFound", `Tag ${item} could not be found.`);
}

export function tagRoutes(path: string, { read, readForUpdate, save }: TagAccess): RouteTable<Call> {
  const write =
    (status: 200 | 201 | 204, next: (call: Call, tags: string[]) => string[]) =>
    (call: Call): Answer => {
      const tags = readForUpdate(call);
      const wanted = checkTags([...new Set(next(call, tags))]);
      if (hasDuplicates(wanted.map((tag) => tag.toLowerCase()))) {
        throw conflict(
          "NeutronDbObjectDuplicateEntry",
          "Failed to create a duplicate Tag: tags differ only in letter case",
        );
      }
      // Only a real change raises the revision.
      if (wanted.length !== tags.length || wanted.some((tag) => !tags.includes(tag))) save(call, wanted.toSorted());
      return status === 200 ? { tags: wanted } : status;
    };
  const given = ({ body }: Call): string[] => checkTags(dig(body, "tags"));
  return {
    [`GET ${path}`]: (call) => ({ tags: read(call) }),
    [`PUT ${path}`]: write(200, given),
    [`POST ${path}`]: write(200, (call, tags) => [...tags, ...given(call)]),
    [`DELETE ${path}`]: write(204, () => []),
    [`GET ${path}/:item`](call) {
      requireTag(call, read(call));
      return 204;
    },
    [`PUT ${path}/:item`]: write(201, ({ item }, tags) => [...tags, item]),
    [`DELETE ${path}/:item`]: write(204, (call, tags) => {
      requireTag(call, tags);
      return tags.filter((tag) => tag !== call.item);
    }),
  };
}
