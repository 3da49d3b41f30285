// The real cloud judges the expectations that the sandbox is held to.
import "./glance.test.ts";
