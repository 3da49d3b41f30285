// The kinds that a stack can declare. The library exports each under the same name.
export * from "./compute/converge.ts";
export * from "./load-balancer/converge.ts";
export * from "./network/converge.ts";
export * from "./volume/converge.ts";
