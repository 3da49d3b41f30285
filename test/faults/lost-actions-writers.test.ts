import { twoWriters } from "./two-writers.ts";

twoWriters();
