// The content of the picture that `adopt` draws. The services fill it, and `adopt` lays it out.

export interface Line {
  text: string;
  style?: "floating" | "heading" | "faint";
}

export interface Card {
  name: string;
  lines: Line[];
}

export interface Box {
  id: string;
  colour: "orange" | "blue" | "grey" | "purple" | "green";
  caption: string;
  cards: Card[];
}

export interface Edge {
  from: string;
  to: string;
  /** It shows where traffic is forwarded, and not what is attached to what. */
  traffic?: boolean;
}
