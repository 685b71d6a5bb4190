// The two things that a panel needs from the widget's own model, and that anywidget does not pass on.

/** Return ipywidgets' model of the widget, of which anywidget gives a script only a part. */
const wholeModel = (model) => model.widget_manager.get_model(model.get("_id"));

/**
 * anywidget drops every message from the kernel, for good, if a script takes over two seconds to load.
 * Ours has loaded by now, so messages can go straight to the handler that anywidget would pass them to.
 */
export async function listenHoweverLate(model) {
  const whole = await wholeModel(model);
  const handler = Object.getPrototypeOf(Object.getPrototypeOf(whole))._handle_comm_msg;
  if (handler) whole.comm?.on_msg(handler.bind(whole));
}

/** Return a function that says whether the kernel that made the widget has gone. */
export async function kernelWatch(model) {
  const whole = await wholeModel(model);
  return () => whole.comm_live === false || Boolean(whole.comm?.jsServicesComm?.isDisposed);
}
