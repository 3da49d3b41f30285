export interface Step<Context> {
  /** The whole configuration. Left out, the last one that applied stays. */
  hcl?: string | ((context: Context) => string);
  /** Changes the cloud behind the engine's back before the apply. */
  outside?(context: Context): Promise<unknown>;
  /** Resources that must be updated in place. */
  updates?: string[];
  /** Resources that must be replaced. No other may be. */
  replaces?: string[];
  /** The step must plan nothing. Every other step must plan something. */
  unchanged?: true;
  warning?: RegExp;
  /** The step must fail with these messages before any write. */
  refused?: RegExp | RegExp[];
  /** The step must fail with these messages, at any point. */
  error?: RegExp | RegExp[];
  /** Checks the outcome. A step without `hcl` repeats the previous check unless it has its own. */
  check?(context: Context): unknown;
  /** Checks the import after this step as well as after the last. */
  import?: true;
}
