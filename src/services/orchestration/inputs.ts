import { between } from "../../kit/text-fields.ts";
import { bool, type Field, int, string } from "../../schema/field.ts";

function source(what: string): Field<Record<string, string>, "optional", Readonly<Record<string, string>>> {
  return string(
    `The ${what}: its text under \`Bin\`, or its path or URL under \`URL\`. Files that it names are sent too.`,
  )
    .map()
    .check((options) => {
      const other = Object.keys(options).find((key) => key !== "Bin" && key !== "URL");
      return other && `takes the keys Bin and URL, and not ${other}`;
    })
    .notReadBack()
    .partlyRead();
}

/** What a create or an update sends, besides the name and the parameters. */
export const inputs = {
  template_opts: source("template")
    .check(({ Bin, URL }) => (Bin || URL ? undefined : "needs Bin or URL"))
    .required(),
  environment_opts: source("environment"),
  disable_rollback: bool("Keeps what a failed create or update has made.").auto().initially(false),
  timeout: int("The minutes after which Heat gives up.")
    .check(between(0, 2 ** 31 - 1))
    .whenEmpty({ zero: "unset" })
    .api("timeout_mins")
    .auto(),
  tags: string("Its tags.")
    .check((tag) => (/^[^,]{0,80}$/u.test(tag) ? undefined : "must have 80 characters at most, and no comma"))
    .list()
    .unordered()
    .whenEmpty({ zero: "clears" })
    .auto(),
};
