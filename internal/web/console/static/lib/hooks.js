import { useEffect, useRef, useState } from "./html.js";

// useLoad calls load when a key changes, on reload(), and every so many milliseconds while the tab
// is visible. It keeps the last data on show meanwhile, and drops an answer that comes too late.
export function useLoad(load, keys = [], every = 0) {
  const [result, setResult] = useState({});
  const reload = useRef(() => {});
  useEffect(() => {
    let current = true, running = false, again = false;
    const run = async () => {
      again = running;
      if (running || !current) return;
      running = true;
      try {
        const data = await load();
        if (current) setResult({ data });
      } catch (error) {
        if (current) setResult(({ data }) => ({ data, error }));
      }
      running = false;
      if (again) run();
    };
    reload.current = run;
    run();
    const timer = every && setInterval(() => document.hidden || run(), every);
    return () => {
      current = false;
      clearInterval(timer);
    };
  }, keys);
  return { ...result, reload: () => reload.current() };
}

// useAction tracks something that the user set off. run resolves to whether it worked.
export function useAction() {
  const [state, setState] = useState({ busy: false });
  const run = async (action) => {
    setState({ busy: true });
    try {
      await action();
      setState({ busy: false });
      return true;
    } catch (error) {
      setState({ busy: false, error });
      return false;
    }
  };
  return { ...state, run };
}

// useSettled returns a value once it has stopped changing, so that a search does not run for each letter.
export function useSettled(value) {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), 250);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}

export const go = (path) => (location.hash = path);

// usePath returns the parts of the address after "#/".
export function usePath() {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const update = () => setHash(location.hash);
    update();
    addEventListener("hashchange", update);
    return () => removeEventListener("hashchange", update);
  }, []);
  try {
    return hash.split("/").slice(1).filter(Boolean).map(decodeURIComponent);
  } catch {
    return [];
  }
}
