/** Which of the sensor dialogs is open. */

import { create } from "zustand";

export type SensorDialog =
  { kind: "add"; measured?: string } | { kind: "edit"; sensor: string } | { kind: "choose" };

export const useSensorDialog = create<{ open?: SensorDialog }>(() => ({}));

export function addSensor(measured?: string) {
  useSensorDialog.setState({ open: { kind: "add", measured } });
}

export function editSensor(sensor: string) {
  useSensorDialog.setState({ open: { kind: "edit", sensor } });
}

export function chooseSensors() {
  useSensorDialog.setState({ open: { kind: "choose" } });
}

export function closeSensorDialog() {
  useSensorDialog.setState({ open: undefined });
}
