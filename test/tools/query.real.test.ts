import "./query.test.ts";
