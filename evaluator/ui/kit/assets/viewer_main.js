// How Streamlit mounts a viewer.
export const mountViewer =
  (Kind) =>
  ({ data, parentElement, setTriggerValue }) => {
    const root = parentElement.querySelector(".viewer");
    root.viewer ??= new Kind(root);
    const viewer = root.viewer;
    viewer.update(data, setTriggerValue);
    return () => {
      viewer.close();
      root.viewer = null;
    };
  };
