import "./cluster-life.test.ts";
