// What the reader has chosen to see: counter, zoom, search, sorts and filters. It is kept in the
// address, after the #, so a view can be sent and Back returns to the one before. A control only
// changes the view, and each part of the page draws itself from it.
class View {
  constructor() {
    this.choices = new URLSearchParams(location.hash.slice(1));
    this.watchers = [];
    addEventListener('popstate', event => {
      this.become(new URLSearchParams(location.hash.slice(1)));
      // An address that was typed or pasted has no scroll position to return to.
      if (!event.state) this.scrollToPlace();
    });
  }

  get(name) {
    return this.choices.get(name) ?? '';
  }

  // Calls `draw` now, and whenever one of these choices changes.
  watch(names, draw) {
    this.watchers.push({names, draw});
    draw();
  }

  // An empty value takes a choice away.
  static changed(choices, changes) {
    const result = new URLSearchParams(choices);
    for (const [name, value] of Object.entries(changes)) {
      if (value) result.set(name, value);
      else result.delete(name);
    }
    return result;
  }

  // A step that Back undoes.
  go(changes) {
    this.record('pushState', changes);
  }

  // A change too small for that, such as a letter typed.
  adjust(changes) {
    this.record('replaceState', changes);
  }

  record(method, changes) {
    const choices = View.changed(this.choices, changes);
    if (`${choices}` === `${this.choices}`) return;
    try {
      history[method]({}, '', `#${choices}`);
    } catch {
      // A browser refuses hundreds of changes in a row. The next one catches up.
    }
    this.become(choices);
  }

  become(choices) {
    const earlier = this.choices;
    this.choices = choices;
    for (const {names, draw} of this.watchers)
      if (names.some(name => earlier.get(name) !== choices.get(name))) draw();
  }

  // The choice `at` is the id of the element that the view is about.
  scrollToPlace() {
    byId(this.get('at'))?.scrollIntoView();
  }

  // A link that makes these changes, and then calls `after`. It opens in a new tab too.
  link(changes, attributes, content, after = () => this.scrollToPlace()) {
    return make('a', {...attributes, href: `#${View.changed('', changes)}`, onclick: event => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      this.go(changes);
      after();
    }}, content);
  }
}

const view = new View();
