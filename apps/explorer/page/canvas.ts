import { MultiDirectedGraph } from 'graphology';
import forceAtlas2 from 'graphology-layout-forceatlas2';
import Sigma from 'sigma';
import { extremityArrow, pathLine } from 'sigma/rendering';
import type { Neighbourhood } from '#shared/graph';
import { TYPE_COLOURS } from '#shared/ontology';

const THEMES = {
  light: { ink: '#1b2330', ground: '#f7f8fa', edge: '#d3d8e0', lit: '#7f8b9c', faded: '#e3e6ec' },
  dark: { ink: '#e4e9f0', ground: '#11151b', edge: '#303a48', lit: '#8492a6', faded: '#252d38' },
};
const ITERATIONS = 300;
/** The layout settles in slices this long, between frames, so the page never stalls. */
const SLICE_MS = 8;
/** In a view of up to this many entities, every one shows its name. */
const ALL_LABELLED = 40;
const GOLDEN_ANGLE = 2.399963;

/** The WebGL drawing of a view. */
export class Canvas {
  readonly #graph = new MultiDirectedGraph();
  readonly #sigma: Sigma;
  #theme = THEMES.light;
  #selected: string | undefined;
  #hovered: string | undefined;
  #frame = 0;

  constructor(
    private readonly container: HTMLElement,
    onClick: (id: string) => void,
  ) {
    this.#sigma = new Sigma(this.#graph, container, {
      settings: {
        allowInvalidContainer: true,
        itemSizesReference: 'screen',
        stagePadding: 50,
        labelGridCellSize: 72,
        labelRenderedSizeThreshold: 0,
      },
      // Without the default's loops, which would give every edge their many vertices.
      primitives: { edges: { paths: [pathLine()], extremities: [extremityArrow({ lengthRatio: 8, widthRatio: 6 })] } },
      // Attributes only: with a function among the styles, every step of the layout would style everything again.
      styles: {
        nodes: {
          x: { attribute: 'x' },
          y: { attribute: 'y' },
          size: { attribute: 'size' },
          color: { attribute: 'color' },
          label: { attribute: 'label' },
          labelColor: { attribute: 'ink' },
          labelBackgroundColor: { attribute: 'ground' },
          labelSize: { attribute: 'labelSize' },
          labelVisibility: { attribute: 'labelVisibility' },
          labelBackgroundPadding: 1,
          labelPosition: 'below',
          labelFont: 'system-ui, sans-serif',
          cursor: 'pointer',
        },
        edges: { size: { attribute: 'size' }, head: { attribute: 'head' }, color: { attribute: 'color' } },
      },
    });
    const hover = (id?: string): void => {
      this.#hovered = id;
      this.#paint();
    };
    this.#sigma
      .on('clickNode', ({ node }) => onClick(node))
      .on('enterNode', ({ node }) => hover(node))
      .on('leaveNode', () => hover());
  }

  setTheme(name: keyof typeof THEMES): void {
    this.#theme = THEMES[name];
    this.#paint();
  }

  /** Entities that were shown already keep their places, and new ones start beside a neighbour. */
  show({ entities, edges }: Neighbourhood, selected: string | undefined): void {
    const places = new Map(this.#graph.mapNodes((id, { x, y }) => [id, { x, y }]));
    const next = new MultiDirectedGraph();
    const scale = Math.min(1, (120 / entities.length) ** 0.4);
    entities.forEach(({ id, name, type, posts }, at) => {
      const tie = edges.find(({ from, to }) => (from === id && places.has(to)) || (to === id && places.has(from)));
      const centre = (tie && (places.get(tie.from) ?? places.get(tie.to))) ?? { x: 0, y: 0 };
      const radius = 10 * Math.sqrt(at + 1);
      const place = places.get(id) ?? {
        x: centre.x + radius * Math.cos(at * GOLDEN_ANGLE),
        y: centre.y + radius * Math.sin(at * GOLDEN_ANGLE),
      };
      next.addNode(id, {
        ...place,
        name,
        typeColour: TYPE_COLOURS[type],
        size: scale * (6 + 1.2 * Math.log10(posts + 1) ** 1.8),
      });
    });
    for (const { from, type, to, support } of edges.filter(
      (edge) => next.hasNode(edge.from) && next.hasNode(edge.to),
    )) {
      next.addEdge(from, to, {
        head: type === 'USES' || type === 'INCLUDES' ? 'arrow' : 'none',
        size: scale * (1 + Math.log10(support)),
      });
    }
    [this.#selected, this.#hovered] = [selected, undefined];
    this.#graph.clear();
    this.#graph.import(next);
    this.#sigma.refresh(); // It cannot repaint an edge that it has not drawn yet.
    this.#paint();
    this.#sigma.getCamera().setState({ x: 0.5, y: 0.5, ratio: 1 });
    this.#settle();
  }

  /** Sets what follows from the theme, the selection and the pointer. */
  #paint(): void {
    const [graph, hovered, { ink, ground, faded, lit, edge }] = [this.#graph, this.#hovered, this.#theme];
    graph.updateEachNodeAttributes((id, node) => {
      const aside = hovered && id !== hovered && !graph.areNeighbors(id, hovered);
      const focused = id === this.#selected || id === hovered;
      return {
        ...node,
        ink,
        ground,
        color: aside ? faded : node.typeColour,
        label: aside ? '' : node.name,
        labelSize: focused ? 15 : 12,
        labelVisibility: focused || graph.order <= ALL_LABELLED ? 'visible' : 'auto',
      };
    });
    const focus = hovered ?? this.#selected;
    graph.updateEachEdgeAttributes((id, line) => ({
      ...line,
      color: focus && graph.hasExtremity(id, focus) ? lit : edge,
    }));
  }

  #settle(): void {
    const settings = {
      strongGravityMode: true,
      gravity: 0.08,
      scalingRatio: 20,
      slowDown: 4,
      barnesHutOptimize: this.#graph.order > 300,
      barnesHutTheta: 1,
    };
    let [left, iterations] = [this.#graph.order > 0 ? ITERATIONS : 0, 1];
    const step = (): void => {
      this.container.dataset.settled = String(left <= 0);
      if (left <= 0) return;
      const started = performance.now();
      const places = forceAtlas2(this.#graph, { iterations, settings });
      this.#graph.updateEachNodeAttributes((id, node) => Object.assign(node, places[id]), { attributes: ['x', 'y'] });
      left -= iterations;
      iterations = Math.max(1, Math.min(20, Math.floor((iterations * SLICE_MS) / (performance.now() - started + 0.1))));
      this.#frame = requestAnimationFrame(step);
    };
    cancelAnimationFrame(this.#frame);
    step();
  }
}
