// A plan tells which variable an argument refers to, but not whether that is the whole expression. The files do.
import { dirname } from "node:path";
import { type Declaration, readConfiguration } from "../engine-cli/configuration-files.ts";

const VARIABLE_ALONE = /^\s*(?:var\.[\w-]+|"\$\{\s*var\.[\w-]+\s*\}")\s*(?:#.*|\/\/.*|\/\*[^*]*\*\/)?\s*$/;

/** The provider blocks of the root module in a folder. They are read at the first question. */
export class ProviderBlocks {
  readonly #folder: string;
  #blocks: Declaration[] | undefined;

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** Whether the argument is one variable and nothing more. It is `undefined` if the folder does not set it. */
  isVariableAlone(key: string, argument: string): boolean | undefined {
    this.#blocks ??= readConfiguration(this.#folder, "tofu", {}).declarations.filter(
      ({ kind, file }) => kind === "provider" && dirname(file) === ".",
    );
    const block = this.#blocks.findLast(
      ({ type, name, arguments: given }) => (name ? `${type}.${name}` : type) === key && given.has(argument),
    );
    return (
      block && VARIABLE_ALONE.test(block.expressions?.get(argument) ?? JSON.stringify(block.arguments.get(argument)))
    );
  }
}
