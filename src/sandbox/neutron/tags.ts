import { type Context, type Handler, Hono } from "hono";
import { dig } from "../core/json.ts";
import type { Env } from "../core/service.ts";
import { BadValue, hasDuplicates, text, uniqueList } from "./checks.ts";
import { conflict, invalidInput, notFound } from "./errors.ts";

type TagWork = (c: Context<Env>, tags: string[], save: (tags: string[]) => void) => Response;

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

function existingTag(c: Context<Env>, tags: string[]): string {
  const tag = c.req.param("tag") ?? "";
  if (!tags.includes(tag)) throw notFound("TagNotFound", `Tag ${tag} could not be found.`);
  return tag;
}

/** The routes below an object's /tags. `onRow` finds the object and lends its tags. */
export function tagRoutes(onRow: (work: TagWork) => Handler<Env>): Hono<Env> {
  const app = new Hono<Env>();
  // Only a real change raises the revision.
  const write = (status: 200 | 201 | 204, next: (c: Context<Env>, tags: string[]) => string[]): Handler<Env> =>
    onRow((c, tags, save) => {
      const wanted = checkTags([...new Set(next(c, tags))]);
      if (hasDuplicates(wanted.map((tag) => tag.toLowerCase()))) {
        throw conflict(
          "NeutronDbObjectDuplicateEntry",
          "Failed to create a duplicate Tag: tags differ only in letter case",
        );
      }
      if (wanted.length !== tags.length || wanted.some((tag) => !tags.includes(tag))) save(wanted.toSorted());
      return status === 200 ? c.json({ tags: wanted }) : c.body(null, status);
    });
  const given = (c: Context<Env>): string[] => checkTags(dig(c.get("body"), "tags"));

  app.get(
    "/",
    onRow((c, tags) => c.json({ tags })),
  );
  app.put("/", write(200, given));
  app.post(
    "/",
    write(200, (c, tags) => [...tags, ...given(c)]),
  );
  app.delete(
    "/",
    write(204, () => []),
  );
  app.get(
    "/:tag",
    onRow((c, tags) => {
      existingTag(c, tags);
      return c.body(null, 204);
    }),
  );
  app.put(
    "/:tag",
    write(201, (c, tags) => [...tags, c.req.param("tag") ?? ""]),
  );
  app.delete(
    "/:tag",
    write(204, (c, tags) => {
      const gone = existingTag(c, tags);
      return tags.filter((tag) => tag !== gone);
    }),
  );
  return app;
}
