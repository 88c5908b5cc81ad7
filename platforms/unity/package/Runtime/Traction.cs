using System;
using System.Runtime.InteropServices;
using static Trodden.Native;

namespace Trodden
{
    /// <summary>One hull on the ground, from step to step: what it bears, and how far it has sheared the soil.</summary>
    public sealed class Traction : IDisposable
    {
        readonly Handle handle;

        /// <summary>One that is off the ground.</summary>
        public Traction()
        {
            trodden_traction_new(out IntPtr traction).Check();
            handle = new Handle(traction, trodden_traction_free);
        }

        /// <summary>Frees it.</summary>
        public void Dispose() => handle.Dispose();

        /// <summary>Reads the ground under the hull, once in each step of physics.</summary>
        /// <returns>Metres that it is above where it would rest: negative below that, and infinite off the ground.</returns>
        public float Sense(Ground ground, Hull hull)
        {
            trodden_traction_sense(handle, ground.handle, ref hull, out float gap).Check();
            return gap;
        }

        /// <summary>The forces on a rigid body for the next 0.00001 to 0.1 seconds. Hard ground gives none.</summary>
        public Forces Step(Body body, float seconds)
        {
            var forces = new Forces { structSize = Size<Forces>.Bytes };
            trodden_traction_step(handle, ref body, seconds, ref forces).Check();
            return forces;
        }

        /// <summary>
        /// The same for the wheel of a ray-cast vehicle, which you keep where it rests while your suspension puts so
        /// many newtons on it. It grips on hard ground too.
        /// </summary>
        public Forces Carry(Body body, float load, float seconds)
        {
            var forces = new Forces { structSize = Size<Forces>.Bytes };
            trodden_traction_carry(handle, ref body, load, seconds, ref forces).Check();
            return forces;
        }

        /// <summary>Queues the hull's track in the ground that it last sensed, once before each tick.</summary>
        public void Press(Ground ground) => trodden_traction_press(handle, ground.handle).Check();
    }

    enum Solid : uint { Wheel, Capsule, Box }

    /// <summary>A part of a body as the soil feels it. Sizes are 0.001 to 40 metres.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Hull
    {
        uint structSize;
        Solid solid;
        /// <summary>Where its middle is.</summary>
        public Vec3 Position;
        /// <summary>How it is turned.</summary>
        public Quat Rotation;
        float radius, width, height, length;
        /// <summary>The coefficient at which it slides. By default -1, which stands for 0.9 on a wheel and else 0.5.</summary>
        public float Friction;
        uint rollsFreely, isBelt;
        float beltSpeed;

        Hull(Solid solid)
        {
            trodden_hull_init(out this, (UIntPtr)Size<Hull>.Bytes).Check();
            this.solid = solid;
        }

        /// <summary>A tyre, whose axle is x.</summary>
        public static Hull Wheel(float radius, float width) => new Hull(Solid.Wheel) { radius = radius, width = width };

        /// <summary>A capsule along z, with a length between the centres of its ends. With none it is a ball.</summary>
        public static Hull Capsule(float radius, float length) => new Hull(Solid.Capsule) { radius = radius, length = length };

        /// <summary>A box. One that lies on a face four times as long as wide is a ski.</summary>
        public static Hull Box(float width, float height, float length) =>
            new Hull(Solid.Box) { width = width, height = height, length = length };

        /// <summary>Whether it is a wheel that rolls freely, though its body does not turn with it.</summary>
        public bool RollsFreely
        {
            get => rollsFreely != 0;
            set => rollsFreely = value ? 1u : 0;
        }

        /// <summary>For a tracked vehicle's belt, the metres a second at which it would drive it forwards.</summary>
        public float? BeltSpeed
        {
            get => isBelt != 0 ? beltSpeed : (float?)null;
            set { isBelt = value.HasValue ? 1u : 0; beltSpeed = value ?? 0; }
        }
    }

    /// <summary>The rigid body that a hull is a part of, in the world's axes.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Body
    {
        uint structSize;
        /// <summary>How many of its hulls are at the ground. By default 1.</summary>
        public uint Hulls;
        /// <summary>That of its centre of mass.</summary>
        public Vec3 Velocity;
        /// <summary>In radians a second.</summary>
        public Axial AngularVelocity;
        /// <summary>From its centre of mass to the hull's middle.</summary>
        public Vec3 Lever;
        /// <summary>How its principal axes are turned: a Rigidbody's rotation times its inertiaTensorRotation.</summary>
        public Quat InertiaRotation;
        float inertiaX, inertiaY, inertiaZ;
        /// <summary>In kilograms.</summary>
        public float Mass;

        /// <summary>A body at rest, with a Rigidbody's mass and inertiaTensor. It cannot turn about an axis with 0.</summary>
        public Body(float mass, Vec3 inertia)
        {
            trodden_body_init(out this, (UIntPtr)Size<Body>.Bytes).Check();
            Mass = mass;
            inertiaX = (float)inertia.X;
            inertiaY = (float)inertia.Y;
            inertiaZ = (float)inertia.Z;
        }
    }

    /// <summary>What the soil does to a hull, in newtons and newton metres.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Forces
    {
        internal uint structSize;
        uint reserved;
        /// <summary>All of it, for AddForce.</summary>
        public Vec3 Force;
        /// <summary>Its moment about the body's centre of mass, for AddTorque.</summary>
        public Axial Moment;
        /// <summary>The part of the force along the ground's normal.</summary>
        public float Support;
        /// <summary>The part that drives it forwards: its thrust, less the soil's resistance.</summary>
        public float Pull;
        /// <summary>The part to its right.</summary>
        public float Side;
        /// <summary>What it takes to keep a wheel turning forwards.</summary>
        public float Torque;
    }
}
