/** An attribute of another object. `literal` is written if that is neither adopted nor found by a data source. */
export class Link {
  readonly kind: string;
  readonly id: string;
  readonly attribute: string;
  readonly literal: string;

  constructor(kind: string, id: string, attribute = "id", literal = id) {
    this.kind = kind;
    this.id = id;
    this.attribute = attribute;
    this.literal = literal;
  }
}
