/**
 * Device memory, and what launches do to it. An {@code Allocation} is one block. A launch's {@code
 * LaunchMemory} joins its buffers with what the compiler has proved of the kernel, and so gives all
 * that it can write: buffers, memory behind stored pointers, and its {@code ModuleData}. A {@code
 * Snapshot} saves and restores that; a {@code Mirror} copies it to another device. A {@code
 * DeferredLaunch} waits until the host or another launch needs what it writes. In a sweep, {@code
 * StaleOutputs} and {@code StaleVariables} find what earlier launches left, from each allocation's
 * {@code Provenance} and the device's {@code Escapes}.
 */
@Internal
@NullMarked
package org.wavebook.runtime.internal.memory;

import org.jspecify.annotations.NullMarked;
import org.wavebook.base.Internal;
