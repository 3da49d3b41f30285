import { InvalidArgumentError } from "commander";

/** An unset shell variable must not fall back to another cloud, region or engine. */
export function nonEmpty(text: string): string {
  if (text.trim() === "") throw new InvalidArgumentError("It is empty.");
  return text;
}
