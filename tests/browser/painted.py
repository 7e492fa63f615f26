"""Let a test find the numbers on a <canvas>: each one painted gets an unseen twin in the page."""

MAKE_TWINS = """{
    const pen = CanvasRenderingContext2D.prototype;
    const { clearRect, fillText } = pen;
    pen.clearRect = function (...area) {
        const { canvas } = this;
        if (canvas.dataset?.part) {
            canvas.twins ??= Object.assign(document.createElement("div"), { inert: true });
            canvas.twins.style.cssText = `position: absolute; opacity: 0; ${canvas.style.cssText}`;
            canvas.twins.replaceChildren();
            canvas.after(canvas.twins);
        }
        clearRect.apply(this, area);
    };
    pen.fillText = function (text, x, y) {
        const { twins, style, width } = this.canvas;
        if (twins) {
            const zoom = (this.getTransform().a * Number.parseFloat(style.width)) / width;
            const size = Number.parseFloat(this.font.match(/[0-9.]+px/)) * zoom;
            const twin = document.createElement("span");
            twin.place = [y, x];
            const comesLater = ({ place }) =>  // numbers are not painted in reading order
                Math.abs(place[0] - y) > 0.6 * size ? place[0] > y : place[1] > x;
            twins.insertBefore(twin, [...twins.children].find(comesLater) ?? null);
            Object.assign(twin, { className: "painted", textContent: text });
            twin.style.cssText = `position: absolute; width: 2px; height: 2px; overflow: hidden;
                left: ${x * zoom}px; top: ${y * zoom - size / 2}px;
                font-size: ${size}px; color: ${this.fillStyle}`;
        }
        fillText.call(this, text, x, y);
    };
}"""


def painted_cells(scope, part):
    """The numbers of a part, in a page that began with MAKE_TWINS."""
    return scope.locator(f"canvas[data-part='{part}']:not([hidden]) + div .painted")
