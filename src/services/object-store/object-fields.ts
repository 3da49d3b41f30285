import { isTime, timeText } from "../../kit/timestamps.ts";
import { bool, type Field, int, string } from "../../schema/field.ts";
import { metadataField } from "./metadata.ts";
import { bareEtag, splitPath } from "./object-data.ts";
import { containerName, headerText, objectName } from "./text.ts";

export const ORIGINS = ["content", "source", "copy_from", "object_manifest"] as const;
/** A change to one of these sends the data again. */
export const DATA = [...ORIGINS, "etag", "detect_content_type"] as const;
const SETTINGS = ["content_type", "content_disposition", "content_encoding", "delete_after", "delete_at", "metadata"];

const header = (doc: string): Field<string, "auto"> =>
  headerText(doc).auto().follows("copy_from").conflicts("copy_from");
const ofLastWrite = (doc: string): Field<string, "computed"> =>
  string(doc)
    .computed()
    .follows(...DATA, ...SETTINGS);

export const fields = {
  container_name: containerName("Its container."),
  name: objectName("Its name, which may hold slashes."),
  content: string("Its data, as text.")
    .whenEmpty({ stored: "null" })
    .conflicts("source", "copy_from", "object_manifest"),
  source: string("The file to upload. Set `etag` too, or a change of its content alone is not noticed.")
    .whenEmpty({ stored: "null" })
    .conflicts("copy_from", "object_manifest"),
  copy_from: string("The object to copy, as `container/name`.")
    .whenEmpty({ stored: "null" })
    .check((path) => (splitPath(path) ? undefined : "must have the form container/name"))
    .conflicts("object_manifest"),
  object_manifest: string("Makes it the sum of all objects that begin with this `container/prefix`.")
    .auto()
    .follows("content", "source", "copy_from"),
  etag: headerText("The MD5 of its data, such as `filemd5(...)`. If it is set, any other data is replaced.")
    .canonical(bareEtag)
    .auto()
    .follows(...ORIGINS),
  content_type: header("Its media type. Without it, Swift guesses from the name.").follows(
    "copy_from",
    "detect_content_type",
  ),
  content_disposition: header("Its `Content-Disposition` header.").whenEmpty({ zero: "clears" }),
  content_encoding: header("Its `Content-Encoding` header.").whenEmpty({ zero: "clears" }),
  detect_content_type: bool("Has Swift guess the type at every upload, unless `content_type` is set.").default(false),
  delete_after: int("Has Swift delete it so many seconds after each upload, or after this value changes.")
    .whenEmpty({ zero: "unset" })
    .check((seconds) => (seconds > 0 ? undefined : "must not be negative"))
    .conflicts("delete_at"),
  delete_at: string("When Swift deletes it, in RFC 3339.")
    .whenEmpty({ stored: "null" })
    .canonical((text) => timeText(Date.parse(text)) ?? text)
    .check((text) => (!text || isTime(text) ? undefined : "must be a time such as 2030-01-31T12:00:00Z"))
    .auto()
    .whenEmpty({ zero: "clears" })
    .follows("delete_after", "copy_from"),
  metadata: metadataField("Its metadata."),
  content_length: int("Its size in bytes.")
    .computed()
    .follows(...DATA),
  last_modified: ofLastWrite("When it last changed."),
  date: ofLastWrite("When it was first read after the last apply that changed it."),
  trans_id: ofLastWrite("The id of that request."),
};

export type ObjectFields = typeof fields;
