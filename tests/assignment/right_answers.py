"""A right answer for each answer cell. A line `# %% NAME` starts the cell with that name."""

# ruff: noqa: F821  (the notebook defines the other layers)
import numpy as np


# %% forward
def max_pool_forward(x, size, stride):
    images, channels, height, width = x.shape
    out = np.zeros((images, channels, (height - size) // stride + 1, (width - size) // stride + 1))
    for n, c, i, j in np.ndindex(out.shape):
        top, left = i * stride, j * stride
        out[n, c, i, j] = x[n, c, top : top + size, left : left + size].max()
    return out, (x, size, stride)


# %% backward
def max_pool_backward(dout, cache):
    x, size, stride = cache
    dx = np.zeros(x.shape)
    for n, c, i, j in np.ndindex(dout.shape):
        top, left = i * stride, j * stride
        window = x[n, c, top : top + size, left : left + size]
        row, col = np.unravel_index(window.argmax(), window.shape)
        dx[n, c, top + row, left + col] += dout[n, c, i, j]
    return dx


# %% padding
def padded_pool_forward(x, size, stride, padding):
    edges = [(0, 0), (0, 0), (padding, padding), (padding, padding)]
    out, cache = max_pool_forward(np.pad(x, edges, constant_values=-np.inf), size, stride)
    return out, (cache, padding)


def padded_pool_backward(dout, cache):
    inner_cache, padding = cache
    dx = max_pool_backward(dout, inner_cache)
    return dx[:, :, padding : dx.shape[2] - padding, padding : dx.shape[3] - padding]


# %% gradient_check
def numerical_gradient(f, x, dout, h=1e-5):
    dx = np.zeros(x.shape)
    for index in np.ndindex(x.shape):
        step = np.zeros(x.shape)
        step[index] = h
        dx[index] = np.sum((f(x + step) - f(x - step)) * dout) / (2 * h)
    return dx


# %% fast
def cells_of_windows(padded, size, stride):
    height, width = padded.shape[2:]
    return [
        padded[:, :, row : height - size + row + 1 : stride, col : width - size + col + 1 : stride]
        for row, col in np.ndindex(size, size)
    ]


def fast_pool_forward(x, size, stride, padding):
    edges = [(0, 0), (0, 0), (padding, padding), (padding, padding)]
    padded = np.pad(x, edges, constant_values=-np.inf)
    cells = np.stack(cells_of_windows(padded, size, stride))
    return cells.max(axis=0), (cells.argmax(axis=0), padded.shape, size, stride, padding)


def fast_pool_backward(dout, cache):
    winners, shape, size, stride, padding = cache
    dpadded = np.zeros(shape)
    for place, dcells in enumerate(cells_of_windows(dpadded, size, stride)):
        dcells += dout * (winners == place)
    return dpadded[:, :, padding : shape[2] - padding, padding : shape[3] - padding]


# %% network
pool_forward = fast_pool_forward
pool_backward = fast_pool_backward


def network_forward(images, weights):
    maps, conv_cache = conv_forward(images, weights["filters"])
    active, relu_cache = relu_forward(maps)
    pooled, pool_cache = pool_forward(active, 2, 2, 0)
    scores, linear_cache = linear_forward(pooled, weights["matrix"])
    return scores, (conv_cache, relu_cache, pool_cache, linear_cache)


def network_backward(dscores, cache):
    conv_cache, relu_cache, pool_cache, linear_cache = cache
    dpooled, dmatrix = linear_backward(dscores, linear_cache)
    dactive = pool_backward(dpooled, pool_cache)
    dmaps = relu_backward(dactive, relu_cache)
    return {"filters": conv_backward(dmaps, conv_cache), "matrix": dmatrix}
