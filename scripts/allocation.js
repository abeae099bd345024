// Moves particles with immutable vectors, and so makes millions of short-lived objects:
//   vm run --heap-profile allocation.heapprofile scripts/allocation.js

class Vector {
  constructor(x, y) {
    this.x = x;
    this.y = y;
  }
  plus(other) {
    return new Vector(this.x + other.x, this.y + other.y);
  }
  times(factor) {
    return new Vector(this.x * factor, this.y * factor);
  }
}

const GRAVITY = new Vector(0, -9.8);

function step({ position, velocity }, seconds) {
  const bounced = position.y < 0 && velocity.y < 0 ? new Vector(velocity.x, -velocity.y) : velocity;
  return { position: position.plus(bounced.times(seconds)), velocity: bounced.plus(GRAVITY.times(seconds)) };
}

let particles = Array.from({ length: 2000 }, (_, i) => ({ position: new Vector(i, 10), velocity: new Vector(1, i % 7) }));
for (let frame = 0; frame < 600; frame++) particles = particles.map((particle) => step(particle, 1 / 60));

const height = particles.reduce((sum, particle) => sum + particle.position.y, 0) / particles.length;
console.log(`Mean height after ten seconds: ${height.toFixed(2)}`);
